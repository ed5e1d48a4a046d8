// Which of the three kinds of model a path names, and where its tokenizer is.

import { readdir, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { TensorportError } from '@tensorport/core';
import { fileError } from '@tensorport/core/backend';
import type { TokenizerSource } from './text/tokenizer.js';

/** A GGUF or a folder of safetensors, or else an ONNX decoder with the folder of its tokenizer. */
export type Location = TokenizerSource | { readonly onnx: string; readonly folder: string };

const FILE_OF_A_FOLDER = /\.(safetensors|json)$/i;
const PART_NUMBER = /-\d{5}(?=-of-\d{5}\.gguf$)/i;

export async function locate(path: string): Promise<Location> {
  const status = await stat(path).catch((error: unknown) => {
    throw fileError(`${path} cannot be opened`, error);
  });
  if (status.isDirectory()) return locateIn(path);
  if (/\.onnx$/i.test(path)) return withTokenizer(path);
  return FILE_OF_A_FOLDER.test(path) ? { folder: dirname(path) } : { gguf: path };
}

async function locateIn(folder: string): Promise<Location> {
  // macOS leaves a `._` file beside each one that it copies to another file system.
  const names = (await namesIn(folder)).filter((name) => !name.startsWith('._'));
  if (names.some((name) => name.endsWith('.safetensors'))) return { folder };
  const ggufs = ggufsAmong(names);
  if (ggufs.length > 1) {
    throw new TensorportError('INVALID_ARGUMENT', `${folder} has several models.`, {
      fix: `Name one of ${ggufs.slice(0, 30).join(', ')}.`,
    });
  }
  if (ggufs[0]) return { gguf: join(folder, ggufs[0]) };
  const onnx = await (await import('./onnx/files.js')).findOnnxDecoder(folder);
  // With neither, the reader of folders says what is missing.
  return onnx ? withTokenizer(onnx) : { folder };
}

/** One part of each. Any part opens a split model, or says which other is missing. */
function ggufsAmong(names: readonly string[]): string[] {
  const ggufs = names.filter((name) => /\.gguf$/i.test(name)).sort();
  const models = ggufs.map((name) => name.replace(PART_NUMBER, ''));
  return ggufs.filter((_, at) => models.indexOf(models[at] as string) === at);
}

/** Repositories keep their ONNX files in a folder of their own, below the tokenizer. */
async function withTokenizer(onnx: string): Promise<Location> {
  for (const folder of [dirname(onnx), dirname(dirname(onnx))]) {
    const names = await namesIn(folder);
    if (names.includes('tokenizer.json') || names.includes('vocab.json')) return { onnx, folder };
  }
  return { onnx, folder: dirname(onnx) };
}

function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch((error: unknown) => {
    throw fileError(`${folder} cannot be read`, error);
  });
}
