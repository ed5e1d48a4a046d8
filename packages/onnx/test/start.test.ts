import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMON } from '../src/ops/families.js';
import { RARE } from '../src/ops/rare-families.js';

test('no operator is in two families, so loading the rare ones changes none', () => {
  const names = [COMMON, RARE]
    .flatMap((families) => Object.entries(families))
    .flatMap(([domain, members]) =>
      members.flatMap(Object.keys).map((name) => `${domain} ${name}`),
    );
  expect(names.filter((name, at) => names.indexOf(name) !== at)).toEqual([]);
});

test.for([
  ['core', []],
  ['graph', []],
  ['cpu', []],
  ['weights-mmap', ['index']],
  ['onnx', ['as-onnx', 'chunk', 'murmur', 're2', 'tools']],
])('in %s, only modules that a usual start lacks are not precompiled', ([name, expected]) => {
  const files = readdirSync(join(import.meta.dirname, '../..', name, 'dist'));
  const plain = files
    .filter((file) => file.endsWith('.js') && !files.includes(file.replace(/js$/, 'script.cjs')))
    .map((file) => file.replace(/(-[A-Z\d]{8})?\.js$/, ''));
  expect(plain.sort()).toEqual(expected);
});
