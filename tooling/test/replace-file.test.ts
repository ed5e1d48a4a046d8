import { readdirSync, readFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { replaceFile } from '../src/replace-file.js';
import { createFolder } from './sandbox.js';

test('a reader of the old file keeps its contents', async () => {
  const folder = createFolder({ new: 'new library', 'lib/plugin': 'old' });
  const target = join(folder, 'lib/plugin');
  const reader = await open(target);

  await replaceFile(join(folder, 'new'), target);

  expect(await reader.readFile('utf8').finally(() => reader.close())).toBe('old');
  expect(readFileSync(target, 'utf8')).toBe('new library');
  expect(readdirSync(join(folder, 'lib'))).toEqual(['plugin']);
});
