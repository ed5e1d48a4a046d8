import { createClient } from '@tensorport/core';
import { afterEach, expect, test, vi } from 'vitest';
import heap, { programs } from './fixtures/heap-backend.js';

const LIMIT = 2 ** 26;
const OUT_OF_MEMORY = { code: 'OUT_OF_MEMORY', message: expect.stringContaining(`most ${LIMIT}`) };

afterEach(() => vi.restoreAllMocks());

test("what passes a container's limit is refused, though the allocator would grant it", async () => {
  vi.spyOn(process, 'constrainedMemory').mockReturnValue(LIMIT);
  await using client = await createClient(heap);
  await expect(client.buffer(LIMIT + 1)).rejects.toMatchObject(OUT_OF_MEMORY);
  for (const copy of ['always', 'if-needed'] as const) {
    const refused = client.buffer(new Uint8Array(LIMIT + 1), { copy });
    await expect(refused).rejects.toMatchObject(OUT_OF_MEMORY);
  }

  // Each of the two outputs would fit alone.
  const shape = [(LIMIT * 3) / 16];
  const input = await (await client.buffer((LIMIT * 3) / 4)).toTensor('float32', shape);
  const executable = await client.compile(programs.sumAndDifference(shape));
  await expect(executable.run([input, input])).rejects.toMatchObject(OUT_OF_MEMORY);

  const accelerator = client.devices[1];
  expect((await client.buffer(LIMIT + 1, { device: accelerator })).byteLength).toBe(LIMIT + 1);
  await expect(input.read({ length: 2 })).resolves.toEqual(new Float32Array(2));
});
