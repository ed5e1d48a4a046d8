import { type DType, type HostTensor, hostTensor } from '@tensorport/core';
import { expect, test } from 'vitest';
import { readInputs } from '../src/arguments/inputs.js';
import { scratch } from './command-line.js';

const file = scratch();

async function read(
  json: string | Uint8Array,
  dtype: DType = 'float32',
  name = 'x',
): Promise<HostTensor | undefined> {
  return (await readInputs([file('in.json', json)], [{ name, dtype, shape: [] }]))[name];
}

const MARKED = '\ufeff{"x": [[1, 2]]}\r\n';

test.each([
  ['by name', '{"x": [[1, 2]]}'],
  ['with no name', '[[1.0, 2e0]]'],
  ['flat, with a shape', '{"x": {"shape": [1, 2], "data": [1, 2]}}'],
  ['with a dtype and no name', '{"dtype": "float32", "data": [[1, "2"]]}'],
  ['after a byte-order mark', MARKED],
  ['in UTF-16', Buffer.from(MARKED, 'utf16le')],
  ['in big-endian UTF-16', Buffer.from(MARKED, 'utf16le').swap16()],
])('reads a tensor %s', async (_, json) => {
  expect(await read(json)).toEqual(hostTensor('float32', [1, 2], [1, 2]));
});

test.each(['data', '__proto__'])('reads an input named %s', async (name) => {
  expect(await read(`{"${name}": [1]}`, 'float32', name)).toEqual(hostTensor('float32', [1], [1]));
});

test('keeps every digit of an int64, as a number or a string', async () => {
  const tensor = await read('[9007199254740993, "-9223372036854775808"]', 'int64');
  expect(tensor?.data).toEqual(BigInt64Array.of(2n ** 53n + 1n, -(2n ** 63n)));
});

test.each<[string, DType, RegExp]>([
  [
    '[[1, 2], [3]]',
    'float32',
    /in\.json, input "x": .*ragged: the value at \[1\] is an array of 1, .* of 2/,
  ],
  ['[1, [2]]', 'float32', /ragged: the value at \[1\]/],
  ['[[1], 2]', 'float32', /ragged: the value at \[1\] is no array/],
  ['[1, null]', 'float32', /value at \[1\] must be a number, "NaN".*null/],
  ['["1,5"]', 'float32', /must be a number/],
  ['[true]', 'float32', /must be a number/],
  ['[2]', 'bool', /must be true, false, 0 or 1/],
  ['[1.5]', 'int32', /must be an integer/],
  ['[NaN]', 'int32', /must be an integer/],
  ['[256]', 'uint8', /from 0 to 255/],
  ['[9223372036854775808]', 'int64', /to 9223372036854775807/],
  ['[9007199254740993.0]', 'int64', /in plain digits/],
  ['{"x": [1], "x": [2]}', 'float32', /the name "x" twice/],
  ['{"y": [1]}', 'float32', /input "y": the model has no required input of this name/],
  ['{"x": {"dims": [1], "data": [1]}}', 'float32', /but this has "dims"/],
  ['{"x": {"shape": [3], "data": [1]}}', 'float32', /takes 3 values, but got 1/],
  [
    '{"x": {"shape": [2, 1], "data": [[1, 2]]}}',
    'float32',
    /shape is \[2, 1\], but its data is \[1, 2\]/,
  ],
  ['{"dtype": "float64", "data": 1}', 'float32', /must be float32, but is float64/],
  ['[1,\n 2,]', 'float32', /line 2, column 4, expected a value but found "]"/],
  ['[1] [2]', 'float32', /expected the end/],
  ['[1', 'float32', /but found the end/],
  ['', 'float32', /is empty/],
])('refuses %j for %s', async (json, dtype, message) => {
  await expect(read(json, dtype)).rejects.toThrow(message);
});

test('refuses nesting that would overflow the stack', async () => {
  await expect(read('['.repeat(100_000))).rejects.toThrow(/^LIMIT_EXCEEDED.*nests more than/);
});
