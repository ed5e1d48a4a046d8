import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createRepository, runTooling } from './sandbox.js';

test('checks and formats our C++, and leaves ignored files alone', async () => {
  const untidy = 'int   f( ) ;\n';
  const cwd = createRepository({
    '.gitignore': 'build',
    'native/f.h': untidy,
    'build/f.h': untidy,
  });
  const read = (name: string): string => readFileSync(join(cwd, name), 'utf8');

  expect(await runTooling(['format-cpp', '--check'], { cwd })).toMatchObject({ exitCode: 1 });
  expect(read('native/f.h')).toBe(untidy);

  await runTooling(['format-cpp'], { cwd });
  expect(read('native/f.h')).toBe('int f();\n');
  expect(read('build/f.h')).toBe(untidy);
  expect(await runTooling(['format-cpp', '--check'], { cwd })).toMatchObject({ exitCode: 0 });
});
