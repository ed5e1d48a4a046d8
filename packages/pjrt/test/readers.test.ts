// A reader that goes back over its input takes hours on these, and so fails by the test's timeout.

import { paced, readStableHlo } from '@tensorport/core/backend';
import { expect, test } from 'vitest';
import { readProgramShape } from '../src/hlo.js';

const MAIN = 'func.func @main(%x: tensor<f32> {note = ';

test.for([
  ['a string that is never closed', `"${'\\"'.repeat(1e6)}`],
  ['a string of many escapes', `"${'\\00'.repeat(1e7)}"}) { return }`],
  ['many commas', `1}${','.repeat(1e5)}`],
  ['comparisons that never end', `1}) {${'stablehlo.compare LT, ('.repeat(1e5)}`],
  ['windows that never end', `1}) {${'"stablehlo.reduce_window"('.repeat(1e5)}`],
  ['attributes that never end', `1}) {${'callee = ('.repeat(1e5)}`],
  ['an alias of itself', `1}) {\n#a = ${'#a '.repeat(1e3)}\ncallee = #a}`],
] as const)('text with %s is read', async ([, rest]) => {
  const program = await paced(readStableHlo(MAIN + rest));
  const marked = await paced(program.spellOut([...Array(1e5).keys()]));
  expect(marked.length).toBeGreaterThanOrEqual(MAIN.length + rest.length);
});

/** A protobuf field that has a length, which takes four bytes here. */
function field(number: number, body: Uint8Array, length = body.length): Buffer {
  const varint = [0, 7, 14, 21].map((shift) => ((length >> shift) & 127) | (shift < 21 ? 128 : 0));
  return Buffer.concat([Buffer.of((number << 3) | 2, ...varint), body]);
}

const withResult = (shape: Uint8Array) => readProgramShape('hlo', field(4, field(2, shape)));

test('a length in HLO is not trusted, and its tuples are not followed', () => {
  expect(withResult(field(3, Buffer.of(5), 2 ** 28 - 1)).result?.dimensions).toEqual([5]);
  const depth = 50_000;
  const heads = Array.from({ length: depth }, (_, at) =>
    field(4, Buffer.of(), 5 * (depth - at - 1)),
  );
  expect(withResult(Buffer.concat(heads)).result?.members).toMatchObject([{ members: [] }]);
  expect(() => withResult(Buffer.of(0x0f))).toThrow('UNSUPPORTED');
});
