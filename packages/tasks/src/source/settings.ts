// Where a model's settings and tokenizer are, and which of them a purpose needs.

import { posix } from 'node:path';
import { existing, type Files, firstOf, partOf, readJson } from './files.js';
import type { Purpose } from './weights.js';

const COMMON = [
  'config.json',
  'tokenizer.json',
  'tokenizer_config.json',
  'special_tokens_map.json',
  'added_tokens.json',
];
/** Older models have these and no tokenizer.json. */
const BARE_TOKENIZER = ['vocab.json', 'merges.txt', 'vocab.txt', 'tokenizer.model'];
const OF_TEXTS = ['modules.json', 'sentence_bert_config.json', 'config_sentence_transformers.json'];
const OF_GENERATORS = [
  'generation_config.json',
  'genai_config.json',
  'chat_template.jinja',
  'chat_template.json',
  'additional_chat_templates/tool_use.jinja',
];
const OF_A_MODULE = ['config.json', 'model.safetensors'];

/** The first of `folders` that has settings, or else the first of all. */
export async function settingsFolder(
  files: Files,
  folders: readonly string[],
  purpose: Purpose,
): Promise<string> {
  const inEach = (names: readonly string[]): string[] =>
    folders.flatMap((folder) => names.map((name) => posix.join(folder, name)));
  // An export may have a copy of the tokenizer beside it, and its pooling only above.
  const modules = purpose === 'generator' ? [] : inEach(['modules.json']);
  const found = await firstOf(files, [
    ...modules,
    ...inEach(['tokenizer.json', ...BARE_TOKENIZER]),
  ]);
  return found ? posix.dirname(found) : (folders[0] as string);
}

export async function fetchSettings(files: Files, folder: string, purpose: Purpose): Promise<void> {
  const isWhole = await files.has(posix.join(folder, 'tokenizer.json'));
  const names = [
    ...COMMON,
    ...(isWhole ? [] : BARE_TOKENIZER),
    ...(purpose === 'generator' ? [] : OF_TEXTS),
    // A decoder's tokenizer reads these, whatever it is used for.
    ...OF_GENERATORS,
  ];
  await files.fetch(
    await existing(
      files,
      names.map((name) => posix.join(folder, name)),
    ),
  );
  if (purpose === 'generator') return;
  const owner = posix.join(folder, 'modules.json');
  const paths = Object.values(await readJson(files, owner))
    .map((module): unknown => Object(module).path)
    .filter((path) => path && path !== '.')
    .flatMap((path) => OF_A_MODULE.map((name) => posix.join(partOf(owner, path), name)));
  await files.fetch(await existing(files, paths));
}
