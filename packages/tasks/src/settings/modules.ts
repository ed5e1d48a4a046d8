// What sentence-transformers' modules.json puts after a model.

import { dirname, join } from 'node:path';
import { TensorportError } from '@tensorport/core';
import { locatePart, quote } from '@tensorport/core/backend';
import { damaged, readOptionalJson } from '@tensorport/llm/tools';
import * as v from 'valibot';
import type { Pooling } from '../api.js';

export const MAX_SETTINGS_BYTES: number = 1 << 20;
const MAX_MODULES = 64;

/** Each pooling's name and its earlier flag, in the order in which flags join them. */
const POOLINGS = [
  ['cls', 'cls', 'cls_token'],
  ['max', 'max', 'max_tokens'],
  ['mean', 'mean', 'mean_tokens'],
  ['mean-sqrt-length', 'mean_sqrt_len_tokens', 'mean_sqrt_len_tokens'],
  ['weighted-mean', 'weightedmean', 'weightedmean_tokens'],
  ['last-token', 'lasttoken', 'lasttoken'],
] as const;

export const POOLING_NAMES: readonly Pooling[] = POOLINGS.map(([ours]) => ours);

const List = v.pipe(
  v.array(v.object({ type: v.string(), path: v.optional(v.string(), '') })),
  v.maxLength(MAX_MODULES),
);
const PoolingForm = v.looseObject({
  pooling_mode: v.nullish(
    v.union([v.string(), v.pipe(v.array(v.string()), v.minLength(1), v.maxLength(16))]),
  ),
  include_prompt: v.nullish(v.boolean(), true),
});

export interface Module {
  /** The last part of the name of one of the library's own classes, or else the whole name. */
  readonly kind: string;
  readonly path: string;
  /** The path of modules.json. */
  readonly owner: string;
}

export interface PoolingSettings {
  readonly poolings: readonly Pooling[];
  readonly poolsPrompt: boolean;
}

/** Those after the Transformer, or undefined if the folder has no list. */
export async function readModules(folder: string): Promise<Module[] | undefined> {
  const owner = join(folder, 'modules.json');
  const listed = await readOptionalJson(owner, List, MAX_SETTINGS_BYTES);
  if (!listed) return undefined;
  const [first, ...rest] = listed.map(({ type, path }) => ({
    kind: type.replace(/^sentence_transformers\..*\./, ''),
    path,
    owner,
  }));
  if (!first) throw damaged(owner, 'it lists no module');
  if (first.kind !== 'Transformer') throw unsupportedModule(first);
  if (first.path !== '') throw unsupportedModule(first, ` in the folder ${quote(first.path)}`);
  return rest;
}

export function unsupportedModule({ kind, owner }: Module, how = ''): TensorportError {
  return new TensorportError('UNSUPPORTED', `${owner} has the module ${quote(kind)}${how}.`, {
    fix: 'Use a model with a Transformer, and for an embedder then Pooling, Dense and Normalize.',
  });
}

/** The path of one of a module's files. It is `NOT_FOUND` if there is none. */
export async function moduleFile({ path, owner }: Module, name: string): Promise<string> {
  const location = path === '' ? name : `${path}/${name}`;
  return (await locatePart({ location, role: "module's file", folder: dirname(owner), owner }))
    .path;
}

export async function moduleSettings<T>(
  module: Module,
  form: v.GenericSchema<unknown, T>,
): Promise<T> {
  const path = await moduleFile(module, 'config.json');
  return (await readOptionalJson(path, form, MAX_SETTINGS_BYTES)) as T;
}

export async function readPooling(module: Module): Promise<PoolingSettings> {
  const config = await moduleSettings(module, PoolingForm);
  const flagged = POOLINGS.filter(([, , flag]) => config[`pooling_mode_${flag}`]);
  const names = [config.pooling_mode ?? flagged.map(([, name]) => name)].flat();
  const poolings = names.map((name) => {
    const known = POOLINGS.find(([, theirs]) => theirs === name);
    if (!known) throw unsupportedModule(module, ` with the mode ${quote(name)}`);
    return known[0];
  });
  return { poolings: names.length > 0 ? poolings : ['mean'], poolsPrompt: config.include_prompt };
}
