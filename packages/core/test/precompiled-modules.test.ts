import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { scratchFolder } from './scratch.js';

const CORE = join(import.meta.dirname, '..');

const SOURCES = {
  'package.json': '{ "type": "module" }',
  'node_modules/other/index.js': 'exports.name = "other";',
  'shared.ts': 'export class Shared {}\nexport const word = "first";',
  'late.ts': 'export { Shared as Late } from "./shared.js";',
  'foreign.ts': 'export { name } from "other";\nexport { Shared } from "./shared.js";',
  'second.ts': 'export { Shared } from "./shared.js";',
  'index.ts': `import * as path from 'node:path';
    export { TensorportError } from '@tensorport/core';
    export { Shared, word as default } from './shared.js';
    export const file = path.basename(import.meta.url);
    export const late = () => import('./late.js');
    export const foreign = () => import('./foreign.js');
    export const stack = () => new Error().stack;`,
};

/** A package that is built as ours are. */
function build() {
  const root = scratchFolder();
  for (const folder of ['other', '@tensorport']) {
    mkdirSync(join(root, 'node_modules', folder), { recursive: true });
  }
  symlinkSync(CORE, join(root, 'node_modules/@tensorport/core'), 'junction');
  for (const [name, text] of Object.entries(SOURCES)) writeFileSync(join(root, name), text);
  const { metafile } = buildSync({
    absWorkingDir: root,
    entryPoints: ['index.ts', 'second.ts'],
    outdir: 'dist',
    chunkNames: '[name]',
    bundle: true,
    splitting: true,
    packages: 'external',
    format: 'esm',
    platform: 'node',
    sourcemap: true,
    metafile: true,
  });
  const node = (...args) => execFileSync(process.execPath, args, { cwd: root, encoding: 'utf8' });
  const modules = Object.keys(metafile.outputs).filter((name) => name.endsWith('.js'));
  node(join(CORE, 'dist/precompile/main.js'), ...modules);
  return {
    pathOf: (name) => join(root, 'dist', name),
    evaluate(expression, ...flags) {
      const script = `import * as index from './dist/index.js';
        console.log(JSON.stringify(${expression}));`;
      return JSON.parse(node(...flags, '--input-type=module', '-e', script));
    },
  };
}

test('a module keeps its exports, and runs once however it is reached', () => {
  const { evaluate, pathOf } = build();
  const found =
    evaluate(`[Object.keys(index), index.default, index.file, (await index.foreign()).name,
    index.TensorportError === (await import('@tensorport/core')).TensorportError,
    new Set([index.Shared, (await import('./dist/second.js')).Shared, (await index.late()).Late,
      (await index.foreign()).Shared]).size]`);
  const names = ['Shared', 'TensorportError', 'default', 'file', 'foreign', 'late', 'stack'];
  expect(found).toEqual([names, 'first', 'index.js', 'other', true, 1]);
  expect(existsSync(pathOf('late.script.bin'))).toBe(true);
  expect(existsSync(pathOf('foreign.script.cjs'))).toBe(false);
});

test('V8 takes the code', () => {
  const script = `const vm = require('node:vm');
    const verdicts = new Set();
    vm.Script = class extends vm.Script {
      constructor(...args) {
        super(...args);
        verdicts.add(this.cachedDataRejected);
      }
    };
    require('@tensorport/core/backend');
    console.log([...verdicts].join());`;
  const env = { ...process.env, NODE_OPTIONS: '' };
  const printed = execFileSync(process.execPath, ['-e', script], { cwd: CORE, env });
  expect(`${printed}`).toBe('false\n');
});

test('a script that is patched to the same length runs as it now reads', () => {
  const { evaluate, pathOf } = build();
  const path = pathOf('chunk.script.cjs');
  writeFileSync(path, readFileSync(path, 'utf8').replace('first', 'other'));
  expect(evaluate('index.default')).toBe('other');
});

test('code that is damaged, empty or gone, or is for other flags, is passed over', () => {
  const { evaluate, pathOf } = build();
  expect(evaluate('index.default', '--no-opt')).toBe('first');
  const path = pathOf('index.script.bin');
  const damaged = readFileSync(path).fill(0xff, 100, 400);
  for (const contents of [damaged, '']) {
    writeFileSync(path, contents);
    expect(evaluate('index.default')).toBe('first');
  }
  rmSync(path);
  expect(evaluate('index.default')).toBe('first');
});

test('source maps still lead to the source', () => {
  expect(build().evaluate('index.stack()', '--enable-source-maps')).toMatch(/index\.ts:7:/);
});
