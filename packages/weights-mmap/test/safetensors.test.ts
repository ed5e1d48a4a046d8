import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { toFloat32 } from '@tensorport/core';
import { expect, test } from 'vitest';
import { openWeights } from '../src/index.js';
import {
  expectError,
  fileWith,
  floatBytes,
  floats,
  folderWith,
  safetensors,
  vector,
} from './samples.js';

const INDEX = 'model.safetensors.index.json';
const shards = { 'a.safetensors': vector('x', [1]), 'b.safetensors': vector('é', [2, 3]) };
const index = (weightMap = { x: 'a.safetensors', é: 'b.safetensors' }) =>
  JSON.stringify({ metadata: { total_size: 12 }, weight_map: weightMap }, undefined, 2);

async function valuesIn(path) {
  using weights = await openWeights(path);
  return Object.fromEntries(weights.names.map((name) => [name, [...toFloat32(weights.get(name))]]));
}

test.each([0, 1, 2, 4])('data that starts %d bytes out of line is right', async (shift) => {
  using weights = await openWeights(fileWith(vector('x', [1.5, -2], shift)));
  expect(weights.get('x')).toEqual({
    dtype: 'float32',
    shape: [2],
    data: new Float32Array([1.5, -2]),
  });
  weights.bytes('x').fill(0);
  const first = weights.get('x');
  weights.bytes('x').fill(0xff);
  expect(Number.isNaN(first.data[0]), 'whether it is a view').toBe(shift % 4 === 0);
});

test('types narrower than a byte', async () => {
  const header = {
    four: { dtype: 'F4', shape: [2], data_offsets: [0, 1] },
    six: { dtype: 'F6_E2M3', shape: [4], data_offsets: [1, 4] },
  };
  using weights = await openWeights(safetensors(header, Buffer.from([0xf2, 1, 2, 3])));
  expect([...toFloat32(weights.get('four'))]).toEqual([1, -6]);
  expect([...weights.bytes('six')]).toEqual([1, 2, 3]);
  await expectError(() => weights.get('six'), 'UNSUPPORTED', 'F6_E2M3', 'bytes(name)');
});

test('a long header is read whole, whatever its names hold', async () => {
  const names = Array.from({ length: 20_000 }, (_, at) => `${at % 2 ? '",{[\\' : '層'}${at}`);
  names.push('__proto__', '12');
  const header = Object.fromEntries(names.map((name, at) => [name, floats(4 * at, 1)]));
  using weights = await openWeights(fileWith(safetensors(header, floatBytes(...names.keys()))));
  expect(weights.names).toEqual(names);
  expect(names.every((name, at) => weights.get(name).data[0] === at)).toBe(true);
});

test('a header means the same however its JSON is spaced', async () => {
  const header = { __metadata__: { format: 'pt' }, 層: floats(4, 1), x: floats(0, 1) };
  for (const json of [JSON.stringify(header), JSON.stringify(header, undefined, '\t')]) {
    const bytes = safetensors(json, floatBytes(1, 2));
    using weights = await openWeights(bytes);
    expect([weights.metadata, await valuesIn(bytes)]).toEqual([
      { format: 'pt' },
      { x: [1], 層: [2] },
    ]);
  }
});

test('a file with no tensors opens', async () => {
  expect(await valuesIn(fileWith(safetensors({})))).toEqual({});
});

test('an unknown name suggests the nearest', async () => {
  const header = { 'h.0.attn.weight': floats(0, 0), 'h.0.mlp.weight': floats(0, 0) };
  using weights = await openWeights(safetensors(header));
  expect([weights.has('h.0.mlp.weight'), weights.has('toString')]).toEqual([true, false]);
  await expectError(() => weights.get('h.0.mpl.weight'), 'NOT_FOUND', 'mean "h.0.mlp.weight"');
  await expectError(() => weights.info(3), 'INVALID_ARGUMENT');
});

test.each([
  ['plain', (json) => json],
  ['with a byte-order mark and CRLF', (json) => `\ufeff${json.replaceAll('\n', '\r\n')}\r\n`],
  ['in UTF-16', (json) => Buffer.from(`\ufeff${json}`, 'utf16le')],
])('an index %s opens by its path and by its folder', async (_, save) => {
  const folder = folderWith({ ...shards, [INDEX]: save(index()) });
  for (const path of [folder, join(folder, INDEX)]) {
    expect(await valuesIn(path)).toEqual({ x: [1], é: [2, 3] });
  }
});

test('an index that is parsed in many pieces keeps every tensor and its metadata', async () => {
  const names = Array.from({ length: 5000 }, (_, at) => `model.layers.${at}.mlp.down_proj.weight`);
  const header = Object.fromEntries(names.map((name, at) => [name, floats(4 * at, 1)]));
  const text = JSON.stringify({
    weight_map: Object.fromEntries(names.map((name) => [name, 'a'])),
    metadata: { weight_map: { x: 'b' } },
  });
  const a = safetensors(header, Buffer.alloc(4 * names.length));
  using weights = await openWeights(folderWith({ a, [INDEX]: text }));
  expect(weights.names).toEqual(names);
  expect(weights.metadata).toEqual({ weight_map: '{"x":"b"}' });
});

test('an index in bytes has no folder to find its shards in', () =>
  expectError(openWeights(Buffer.from(index())), 'INVALID_ARGUMENT', 'Pass its path'));

test('a Hugging Face cache, whose files are links to blobs, opens', async () => {
  const [a, b] = Object.values(shards);
  const root = folderWith({ 'blobs/0': index(), 'blobs/1': a, 'blobs/2': b, 'main/.keep': '' });
  for (const [blob, name] of [INDEX, ...Object.keys(shards)].entries()) {
    symlinkSync(`../blobs/${blob}`, join(root, 'main', name));
  }
  expect(await valuesIn(join(root, 'main'))).toEqual({ x: [1], é: [2, 3] });
});

test('a folder stands for its one checkpoint', async () => {
  const lone = {
    'unet.safetensors': vector('x', [4]),
    '._unet.safetensors': '',
    'config.json': '{}',
  };
  expect(await valuesIn(folderWith(lone))).toEqual({ x: [4] });
  await expectError(valuesIn(folderWith(shards)), 'INVALID_ARGUMENT', '"a.safetensors", "b.');
  const orphan = { 'model-00001-of-00002.safetensors': vector('x', [4]) };
  await expectError(valuesIn(folderWith(orphan)), 'NOT_FOUND', 'index is missing');
});

test.each([
  [{ x: 'c.safetensors' }, 'NOT_FOUND', 'c.safetensors of'],
  [{ y: 'a.safetensors' }, 'BAD_FILE', 'lacks the tensor "y"'],
  [{ x: 'pointer' }, 'BAD_FILE', 'pointer is a Git LFS pointer'],
  [{ x: INDEX }, 'BAD_FILE', 'is not safetensors'],
  [{ x: '../a.safetensors' }, 'BAD_FILE', 'not inside its folder'],
  [{ x: 3 }, 'BAD_FILE', 'no file for the tensor "x"'],
])('the index %j is refused', async (weightMap, code, cause) => {
  const pointer = 'version https://git-lfs.github.com/spec/v1\n';
  await expectError(
    valuesIn(folderWith({ ...shards, pointer, [INDEX]: index(weightMap) })),
    code,
    cause,
  );
});

const twice = `{"x":${JSON.stringify(floats(0, 1))},"x":${JSON.stringify(floats(4, 1))}}`;

test.each([
  [{ x: floats(0, 2), y: floats(4, 1) }, 'BAD_FILE', '"x" and "y" overlap'],
  [{ x: floats(4, 2) }, 'BAD_FILE', 'cut short: the tensor "x"'],
  [{ x: { ...floats(0, 2), shape: [3] } }, 'BAD_FILE', '"x" is F32 [3], which takes 12 bytes'],
  [{ x: { ...floats(0, 1), data_offsets: [4, 0] } }, 'BAD_FILE', '"x"'],
  [{ x: { ...floats(0, 1), shape: [-1, -1] } }, 'BAD_FILE', '"x"'],
  [{ x: null }, 'BAD_FILE', '"x"'],
  [{ x: { ...floats(0, 0), shape: [0, 2 ** 40, 2 ** 40] } }, 'LIMIT_EXCEEDED', '"x"'],
  [{ x: { ...floats(0, 1), dtype: 'F31' } }, 'UNSUPPORTED', '"F31"'],
  [twice, 'BAD_FILE', 'two tensors have the name "x"'],
  [` ${twice}`, 'BAD_FILE', 'one name twice'],
  [`${JSON.stringify({ x: floats(0, 1) })}}`, 'BAD_FILE', 'JSON cannot be read'],
  ['{"x":', 'BAD_FILE', 'JSON cannot be read'],
  ['[]', 'BAD_FILE', 'not an object'],
  [`{"x":${'['.repeat(17)}`, 'LIMIT_EXCEEDED', 'more than 16 deep'],
])('the header %j is refused', async (header, code, cause) => {
  const path = fileWith(safetensors(header, floatBytes(1, 2)));
  await expectError(openWeights(path), code, path, cause);
});

test.each([10n ** 8n + 1n, 2n ** 63n])('a header of %d bytes passes the limit', async (length) => {
  const bytes = vector('x', [1]);
  bytes.writeBigUInt64LE(length);
  await expectError(openWeights(fileWith(bytes)), 'LIMIT_EXCEEDED', '100000000');
});

test('a download that stopped anywhere is told as such', async () => {
  const bytes = vector('x', [1, 2]);
  for (let length = 1; length < bytes.length; length++) {
    await expectError(openWeights(bytes.subarray(0, length)), 'BAD_FILE', 'cut short');
  }
});
