import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createClient, hostTensor } from '@tensorport/core';
import { expect, test } from 'vitest';
import heap, { programs } from './fixtures/heap-backend.js';

// Users keep such files, so every later release must open this one. Never write it again.
const FORMAT_1 = readFileSync(new URL('./fixtures/format-1.tpexe', import.meta.url));
const connect = (fingerprint) => createClient(heap, { fingerprint });

test('an executable saved in format 1 opens and runs', async () => {
  await using client = await connect({ features: ['borrow', 'carry'], settings: 'any' });
  const executable = await client.loadExecutable(FORMAT_1);
  const [sum] = await executable.run(Array(2).fill(hostTensor('float32', [2], [1, 2])));
  expect([...(await sum.read())]).toEqual([2, 4]);
});

test('serialize writes format 1', async () => {
  await using client = await connect({ features: ['carry'] });
  const executable = await client.compile(programs.sumAndDifference([2]));
  expect(Buffer.from(await executable.serialize())).toEqual(FORMAT_1);
});

test('every flipped byte and every cut is refused', async () => {
  await using client = await connect({ features: ['carry'] });
  for (const at of FORMAT_1.keys()) {
    const flipped = FORMAT_1.map((byte, index) => (index === at ? byte ^ 4 : byte));
    for (const bytes of [flipped, FORMAT_1.subarray(0, at)]) {
      await expect(client.loadExecutable(bytes)).rejects.toThrow(/^INCOMPATIBLE_ARTIFACT/);
    }
  }
});

/** The sample with other fields in its header, and a checksum that is right. */
function resealed(changes, excess = 0) {
  const end = 48 + FORMAT_1.readUInt32LE(44);
  const header = { ...JSON.parse(FORMAT_1.toString('utf8', 48, end)), ...changes };
  const json = Buffer.from(JSON.stringify(header));
  const saved = Buffer.concat([FORMAT_1.subarray(0, 48), json]);
  saved.writeUInt32LE(json.length + excess, 44);
  createHash('sha256').update(saved.subarray(44)).digest().copy(saved, 12);
  return saved;
}

test.each([
  [resealed({ backend: { toString: 1 } }), 'cannot be read'],
  [resealed({ features: [{ toString: 1 }] }), 'cannot be read'],
  [resealed({ outputs: [{ name: 'y', dtype: 'bool', shape: [[]] }] }), 'cannot be read'],
  [resealed({ parameters: [null] }), 'cannot be read'],
  [resealed({}, 1), 'claims a header'],
  [resealed({ runtime: ' '.repeat(16 << 20) }), 'claims a header'],
])(
  'a header of the wrong form is refused, though its checksum is right (%#)',
  async (saved, text) => {
    await using client = await connect({ features: ['carry'] });
    await expect(client.loadExecutable(saved)).rejects.toThrow(
      new RegExp(`^INCOMPATIBLE_ARTIFACT.*${text}`),
    );
  },
);

test('a mismatch names both sides and the fix', async () => {
  await using client = await connect({ runtime: 'heap 2' });
  await expect(client.loadExecutable(FORMAT_1)).rejects.toThrow(
    'is for heap 1, but the client runs heap 2. Compile the program again.',
  );
});

test('a large executable is copied in slices, which notice a transfer', async () => {
  await using client = await connect();
  const { format, source } = programs.slow;
  const executable = await client.compile({ format, source: Buffer.from(source.padEnd(2 ** 26)) });
  const saved = await executable.serialize();
  expect((await client.loadExecutable(saved)).inputs).toEqual(executable.inputs);
  const loading = client.loadExecutable(saved);
  structuredClone(saved.buffer, { transfer: [saved.buffer] });
  await expect(loading).rejects.toThrow(/^INVALID_ARGUMENT: the array was transferred/);
});

test("a small Node Buffer is copied before the call returns, though its slice() isn't a copy", async () => {
  await using client = await connect({ features: ['carry'] });
  const [saved, source] = [Buffer.from(FORMAT_1), Buffer.from(programs.slow.source)];
  const pending = [client.loadExecutable(saved), client.compile({ format: 'heap', source })];
  saved.fill(0);
  source.fill(0);
  expect((await Promise.all(pending)).map(({ inputs }) => inputs.length)).toEqual([2, 1]);
});
