import { execFileSync } from 'node:child_process';
import { chmodSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { expect, test } from 'vitest';
import { openWeights, WeightsContext } from '../src/index.js';
import { expectError, fileWith, folderWith, vector } from './samples.js';

const latin1 = (text) => Buffer.from(text, 'latin1');

test.each([
  ['', 'is empty'],
  ['version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n', 'git lfs pull'],
  ['\ufeff\n<!DOCTYPE html><title>404</title>', 'web page'],
  ['{"error": "Entry not found"}', 'not a safetensors index'],
  [latin1('\x80\x02\x8a\x0al\xfc\x9cF\xf9 j\xa8P\x19.'), 'safetensors.torch.save_file'],
  [latin1(`PK\x03\x04\0\0\b\b${'\0'.repeat(22)}archive/data.pkl`), 'PyTorch pickle'],
  [latin1('PK\x03\x04\x14\0\0\0\0\0weights.npy'), 'ZIP archive'],
  [gzipSync(vector('x', [1])), 'gzip'],
  ['```json\n{}\n```', 'is not safetensors, GGUF or ONNX'],
  [Buffer.alloc(100), 'is not safetensors, GGUF or ONNX'],
])('%j is told from weights', async (contents, cause) => {
  const path = fileWith(contents, 'model.safetensors');
  await expectError(openWeights(path), 'BAD_FILE', path, cause);
});

test('a model with a brace where a safetensors header opens is still ONNX', async () => {
  const graph = new GraphBuilder('ab{');
  graph.weight({ dtype: 'uint8', shape: [1], data: new Uint8Array(1) }, 'w');
  const model = graph.toModel();
  expect(String.fromCharCode(model[8])).toBe('{');
  using weights = await openWeights(model);
  expect(weights.names).toEqual(['w']);
});

test('a file: URL may be a string, as import.meta.resolve gives it', async () => {
  using weights = await openWeights(pathToFileURL(fileWith(vector('x', [1]), 'a b')).href);
  expect(weights.names).toEqual(['x']);
});

test('a path that cannot be opened is named, with the reason', async () => {
  const folder = folderWith();
  using context = new WeightsContext();
  await expectError(openWeights(join(folder, 'no')), 'NOT_FOUND', join(folder, 'no'), 'No such');
  await expectError(context.map(folder), 'BAD_FILE', folder, 'Is a directory');
  await expectError(openWeights(folder), 'BAD_FILE', folder, 'directory');
  for (const path of [
    3,
    '',
    'a\0b',
    'https://example.invalid/x',
    new URL('https://example.invalid/x'),
  ]) {
    await expectError(openWeights(path), 'INVALID_ARGUMENT');
  }
  await expectError(openWeights(folder, { inMemory: 'yes' }), 'INVALID_ARGUMENT', 'inMemory');
});

/** Opens `path` in a process that `setUp` has restricted, and gives the error's message. */
function messageUnder(path, { limits = '', setUp = '' }) {
  const source = `
    import { openWeights } from '@tensorport/weights-mmap';
    await openWeights(new Uint8Array(1)).catch(() => {});
    ${setUp}
    await openWeights(process.argv[1]).catch((error) => console.log(error.message));`;
  const command = `${limits} exec "$0" --input-type=module --eval "$1" "$2"`;
  return execFileSync('sh', ['-c', command, process.execPath, source, path], { encoding: 'utf8' });
}

test('a refused permission gives the reason', () => {
  const path = fileWith(vector('x', [1]));
  chmodSync(path, 0);
  const setUp = 'if (process.getuid() === 0) process.setuid(65534);';
  expect(messageUnder(path, { setUp })).toContain(`${path} cannot be opened: Permission denied`);
});

test('a mapping that fails gives the reason', () => {
  const path = fileWith(vector('x', [1]));
  truncateSync(path, 2 ** 36);
  const message = messageUnder(path, { limits: 'ulimit -v 30000000;' });
  expect(message).toMatch(/^OUT_OF_MEMORY.*Cannot allocate memory/);
  expect(message).toContain(path);
});
