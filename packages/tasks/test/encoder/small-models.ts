// The files of the cases, and how far an encoder is from what PyTorch gave for them.

import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { cachedFolder, runPython } from '@tensorport/tooling';
import type { EncoderOptions } from '../../src/encoder/encoder.js';
import { openEncoder } from '../../src/encoder/open-encoder.js';
import { CASES, TEXTS } from './cases.js';

export const POOLINGS = [
  'mean',
  'cls',
  'last-token',
  'max',
  'weighted-mean',
  'mean-sqrt-length',
] as const;

export async function folderOf(name: string): Promise<string> {
  const script = new URL('write_models.py', import.meta.url);
  const texts = TEXTS.map((text) => ({
    ...text,
    tokens: [...text.tokens],
    types: [...text.types],
  }));
  const args = [JSON.stringify(CASES), JSON.stringify(texts)];
  const all = await cachedFolder({
    name: 'encoders',
    key: [await readFile(script, 'utf8'), args],
    make: async (target) => void (await runPython('exporters', script, [target, ...args])),
  });
  return join(all, name);
}

/** The greatest distance over all texts. `path` is an ONNX file or a folder inside the case's. */
export async function errorOf(
  name: string,
  path: string,
  options: EncoderOptions,
): Promise<number> {
  const folder = await folderOf(name);
  const own = join(folder, path);
  await using encoder = await openEncoder(
    path.endsWith('.onnx') ? { folder, file: own } : { folder: own, file: undefined },
    options,
  );
  const rows = await encoder.run(TEXTS);
  const expected = JSON.parse(await readFile(join(folder, 'expected.json'), 'utf8'));
  const distances = TEXTS.flatMap((_, text) => {
    const row: number[] = [options.output].flat().flatMap((part) => expected[text][part]);
    if (rows[text].length !== row.length || encoder.width !== row.length) return Infinity;
    return row.map((number, at) => Math.abs(number - rows[text][at]));
  });
  return Math.max(...distances);
}
