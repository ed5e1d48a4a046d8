import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { locate } from '../src/locate.js';

async function folderOf(names) {
  const folder = await mkdtemp(join(tmpdir(), 'tensorport-locate-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  await Promise.all(names.map((name) => writeFile(join(folder, name), '')));
  return folder;
}

test.for([
  [['m-00001-of-00002.gguf', 'm-00002-of-00002.gguf']],
  [['m-00002-of-00003.gguf', 'm-00003-of-00003.gguf']],
  [['m.gguf', '._m.gguf', '._model.safetensors']],
])('a folder of %j opens by the first', async ([names]) => {
  const folder = await folderOf(names);
  expect(await locate(folder)).toEqual({ gguf: join(folder, names[0]) });
});

test('a folder of several models is refused with their names', async () => {
  const folder = await folderOf(['a-00001-of-00002.gguf', 'a-00002-of-00002.gguf', 'b.gguf']);
  await expect(locate(folder)).rejects.toThrow('Name one of a-00001-of-00002.gguf, b.gguf.');
});
