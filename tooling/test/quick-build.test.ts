import { readdirSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test, vi } from 'vitest';
import { buildAddons, extractTables, transpile } from '../quick-build.js';
import { createFolder, writeFiles } from './sandbox.js';

test('sources become JavaScript that Node runs, unless a later build is there', async () => {
  const folder = createFolder({
    'package.json': '{ "type": "module" }',
    'src/main.ts': `import { word } from './parts/word.js';
      using _: Disposable = { [Symbol.dispose]: () => console.log(word) };`,
    'src/parts/word.ts': "export const word: string = 'built';",
  });
  await transpile([folder]);
  expect((await execa(process.execPath, [join(folder, 'dist/main.js')])).stdout).toBe('built');

  writeFiles(folder, { 'dist/main.js': 'a full build', 'dist/main.d.ts': '' });
  await transpile([folder]);
  expect(readFileSync(join(folder, 'dist/main.js'), 'utf8')).toBe('a full build');

  const later = new Date(Date.now() + 60_000);
  utimesSync(join(folder, 'src/parts/word.ts'), later, later);
  await transpile([folder]);
  expect(readdirSync(join(folder, 'dist')).sort()).toEqual(['main.js', 'main.js.map', 'parts']);
});

test("a package's script writes its table, with the tooling's help", async () => {
  const folder = createFolder({
    'dist/index.js': '',
    'scripts/extract-pins.ts': `import { sdks } from '@tensorport/tooling';
      const names: string[] = Object.keys(sdks);
      console.log(JSON.stringify(names));`,
  });
  expect(await extractTables([createFolder(), folder])).toBe(true);
  expect(JSON.parse(readFileSync(join(folder, 'dist/pins.json'), 'utf8'))).toContain('ggml');

  writeFiles(folder, { 'scripts/extract-nothing.ts': 'process.exit(1);' });
  expect(await extractTables([folder])).toBe(false);
  expect(readdirSync(join(folder, 'dist'))).toEqual(['index.js', 'pins.json']);
});

test('a package with no addon is passed over, and a failed build says why', async () => {
  using printed = vi.spyOn(console, 'error').mockImplementation(() => {});
  const plain = createFolder({ 'package.json': '{}' });
  const scripts = { 'build:native': 'tensorport-tooling build-addon --sdk unheard-of' };
  const broken = createFolder({ 'package.json': JSON.stringify({ scripts }) });

  expect(await buildAddons([plain])).toBe(true);
  expect(await buildAddons([plain, broken])).toBe(false);
  expect(printed.mock.calls).toEqual([[expect.stringContaining('The pinned SDKs are')]]);
});
