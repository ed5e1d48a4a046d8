import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { reportApis } from '../src/api-reports.js';
import { createRepository, writeFiles } from './sandbox.js';

function manifest(exports: object): string {
  return JSON.stringify({ name: '@tensorport/toy', version: '1.0.0', type: 'module', exports });
}

test("the reports follow a package's exports", async () => {
  const root = createRepository({});
  const toy = join(root, 'packages/toy');
  writeFiles(toy, {
    'package.json': manifest({
      '.': './dist/index.js',
      './backend': { types: './dist/backend.d.ts', default: './dist/backend.js' },
      './package.json': './package.json',
    }),
    'tsconfig.json': JSON.stringify({ compilerOptions: { lib: ['ES5'], types: [] } }),
    'dist/index.d.ts': 'export declare function run(): void;',
    'dist/backend.d.ts': 'export declare const name: string;',
  });

  await reportApis(root, { check: false });
  expect(readdirSync(join(toy, 'api')).sort()).toEqual(['toy-backend.api.md', 'toy.api.md']);
  await reportApis(root, { check: true });

  writeFiles(toy, {
    'package.json': manifest({ '.': './dist/index.js' }),
    'dist/index.d.ts': 'export declare function run(times: number): void;',
  });
  await expect(reportApis(root, { check: true })).rejects.toThrow(
    'packages/toy/api/toy.api.md, packages/toy/api/toy-backend.api.md. Run `pnpm api`',
  );

  await reportApis(root, { check: false });
  expect(readdirSync(join(toy, 'api'))).toEqual(['toy.api.md']);
  expect(readFileSync(join(toy, 'api/toy.api.md'), 'utf8')).toContain('run(times: number)');
});
