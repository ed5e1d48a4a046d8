import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '@tensorport/command-line';
import { fetchModelFolder } from '@tensorport/hub';

/** The hub repository that is downloaded when no folder is given. */
export const DEFAULT_MODEL = 'Xenova/all-MiniLM-L6-v2';
const DEFAULT_FILES = ['tokenizer.json', 'tokenizer_config.json', 'onnx/model.onnx'];

/** The paths of an ONNX model and its tokenizer.json. */
export interface ModelFiles {
  readonly model: string;
  readonly tokenizer: string;
}

/** Finds the files in the given folder, or else in the default model, which it downloads once. */
export async function findModel(given: string | undefined): Promise<ModelFiles> {
  const folder = given ?? (await fetchModelFolder(DEFAULT_MODEL, DEFAULT_FILES));
  if (!existsSync(folder) || !statSync(folder).isDirectory()) {
    throw new InputError(
      `"${folder}" is not a folder. Give --model the one that holds tokenizer.json and onnx/model.onnx.`,
    );
  }
  return {
    tokenizer: findFile(folder, ['tokenizer.json']),
    model: findFile(folder, ['onnx/model.onnx', 'model.onnx']),
  };
}

function findFile(folder: string, names: readonly string[]): string {
  const path = names.map((name) => join(folder, name)).find(existsSync);
  if (path) return path;
  throw new InputError(
    `${folder} has no ${names.join(' or ')}. Add it, or leave out --model to download ${DEFAULT_MODEL}.`,
  );
}
