// Pinned arrays are host memory, so they count towards the limit of the process.

import { createClient } from '@tensorport/core';
import { expect, onTestFinished, test, vi } from 'vitest';
import cuda from '../src/index.js';
import { failure, guardDriver } from './programs.js';

const MIB = 2 ** 20;

guardDriver();

async function openWithin(byteLength: number) {
  const limit = vi.spyOn(process, 'constrainedMemory').mockReturnValue(byteLength);
  const client = await createClient(cuda).finally(() => limit.mockRestore());
  onTestFinished(() => client.dispose());
  return client;
}

test('pinned arrays that fit only one at a time are refused together', async () => {
  const client = await openWithin(64 * MIB);
  const first = await client.pinned('uint8', 40 * MIB);
  const refusal = failure('OUT_OF_MEMORY', /the pinned array needs/);
  await expect(client.pinned('uint8', 40 * MIB)).rejects.toEqual(refusal);
  const waiting = client.pinned('uint8', 40 * MIB);
  first.dispose();
  using second = await waiting;
  expect(second.data.length).toBe(first.data.length);
});

test('forgotten pinned arrays make room for new ones', async () => {
  const client = await openWithin(64 * MIB);
  const lengthOfNew = async () => (await client.pinned('uint8', 24 * MIB)).data.length;
  for (let round = 0; round < 6; round++) expect(await lengthOfNew()).toBe(24 * MIB);
});
