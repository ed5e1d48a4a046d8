// A reader that goes back over its input takes hours on these, and so fails by the test's timeout.

import { expect, test } from 'vitest';
import { compileKernel } from '../src/index.js';
import { kernelsIn } from '../src/signature.js';

const VERSION = '.version 8.0\n';

test('PTX that never closes its comments or its lists is read', () => {
  expect(kernelsIn(VERSION + '/* '.repeat(1e6)).size).toBe(0);
  expect(() => kernelsIn(VERSION + '.entry f('.repeat(1e6))).toThrow('COMPILE_FAILED');
});

test.for([`.param .b8 x[${'9'.repeat(400)}]`, `${'.param .b8 x,'.repeat(1e5)} .param .b8 y`])(
  'parameters that no launch could hold are refused (%#)',
  (list) => expect(() => kernelsIn(`${VERSION}.entry f(${list}) {}`)).toThrow('LIMIT_EXCEEDED'),
);

test('a cubin whose sections all share one long name is refused', async () => {
  const { cubin = expect.unreachable() } = await compileKernel('', { arch: 'sm_80' });
  const [count, nameLength] = [60_000, 2 ** 22];
  const table = Buffer.alloc(64 * count);
  table.writeBigUInt64LE(BigInt(cubin.length + table.length), 24);
  table.writeBigUInt64LE(BigInt(nameLength + 1), 32);
  const image = Buffer.concat([cubin, table, Buffer.alloc(nameLength, 'a'), Buffer.of(0)]);
  image.writeBigUInt64LE(BigInt(cubin.length), 40);
  image.writeUInt16LE(count, 60);
  image.writeUInt16LE(0, 62);
  expect(() => kernelsIn(image)).toThrow('INCOMPATIBLE_ARTIFACT');
});
