// A folder's vocabulary: tokenizer.json, or vocab.json with merges.txt in the same form.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { TensorportError } from '@tensorport/core';
import * as v from 'valibot';
import { checkForm, damaged, parseJson, readOptionalFile } from '../../model-files.js';
import { checkTokenCount, type LibraryConfig } from '../encoding/definition.js';
import { gpt4Words } from '../encoding/patterns.js';
import { listOf, type StringList, separatePairs } from '../encoding/strings.js';
import { Stage } from './pipeline.js';
import { Scanner } from './scan.js';
import { AddedTokenForm, type Settings } from './settings.js';

const MAX_BYTES = 128 << 20;

const Flag = v.nullish(v.boolean(), false);
const Form = v.object({
  added_tokens: v.nullish(v.array(AddedTokenForm), []),
  normalizer: v.nullish(Stage),
  pre_tokenizer: v.nullish(Stage),
  post_processor: v.nullish(Stage),
  decoder: v.nullish(Stage),
  model: v.object({
    type: v.optional(v.string()),
    unk_token: v.nullish(v.string()),
    continuing_subword_prefix: v.nullish(v.string()),
    end_of_word_suffix: v.nullish(v.string()),
    fuse_unk: Flag,
    byte_fallback: Flag,
    ignore_merges: Flag,
  }),
});
const Scored = v.array(v.tuple([v.string(), v.number()]));

export interface Stored {
  readonly path: string;
  readonly form: v.InferOutput<typeof Form>;
  readonly tokens: StringList;
  /** The merges of plain byte-pair encoding, or any other model whole. */
  readonly model: { readonly merges: StringList } | { readonly library: LibraryConfig };
  /** Whether the settings, and not `form`, say which tokens go around a text. */
  readonly isBare: boolean;
}

export async function readStored(folder: string, settings: Settings): Promise<Stored> {
  const stored =
    (await readWhole(join(folder, 'tokenizer.json'))) ?? (await readBare(folder, settings));
  if (stored) return stored;
  if (existsSync(join(folder, 'tokenizer.model'))) {
    throw new TensorportError(
      'UNSUPPORTED',
      `${folder} has its tokenizer only as tokenizer.model.`,
      {
        fix: "Write tokenizer.json with transformers' `AutoTokenizer.from_pretrained(folder).save_pretrained(folder)`.",
      },
    );
  }
  throw new TensorportError(
    'NOT_FOUND',
    `${folder} has neither tokenizer.json nor vocab.json with merges.txt.`,
    {
      fix: "Download the tokenizer's files from the model's repository, beside the weights.",
    },
  );
}

async function readWhole(path: string): Promise<Stored | undefined> {
  const json = await readOptionalFile(path, MAX_BYTES);
  if (!json) return undefined;
  using scanner = new Scanner(path, json);
  const { rest, tokens, merges } = scanner.tokenizer();
  const form = checkForm(path, Form, rest);
  const {
    type = 'BPE',
    continuing_subword_prefix: prefix,
    end_of_word_suffix: suffix,
  } = form.model;
  if (type === 'BPE' && tokens && merges && !prefix && !suffix) {
    return { path, form, tokens, model: { merges }, isBare: false };
  }
  const library = ((tokens ? parseJson(path, json) : rest) as { model: LibraryConfig }).model;
  const scored = tokens ? [] : checkForm(path, Scored, library.vocab);
  if (!tokens) checkTokenCount(scored.length, path);
  return {
    path,
    form,
    tokens: tokens ?? listOf(scored.map(([spelling]) => spelling)),
    model: { library },
    isBare: false,
  };
}

async function readBare(folder: string, settings: Settings): Promise<Stored | undefined> {
  const [path, mergesPath] = [join(folder, 'vocab.json'), join(folder, 'merges.txt')];
  const json = await readOptionalFile(path, MAX_BYTES);
  const text = await readOptionalFile(mergesPath, MAX_BYTES);
  if (!json || !text) return undefined;
  using scanner = new Scanner(path, json);
  const lines = text
    .toString()
    .replace(/^#version.*/, '')
    .split(/\r?\n/);
  const merges = listOf(lines.filter((line) => line !== ''));
  const wrong = separatePairs(merges);
  if (wrong >= 0) throw damaged(mergesPath, `merge ${wrong + 1} is no pair of tokens`);
  const form = checkForm(path, Form, {
    ...bareStages(settings),
    decoder: { type: 'ByteLevel' },
    model: {},
  });
  return { path, form, tokens: scanner.vocabulary(), model: { merges }, isBare: true };
}

/** These files say nothing of how a text is cut, so the tokenizer's class must. */
function bareStages({ config }: Settings): Partial<Stored['form']> {
  const byteLevel = { type: 'ByteLevel', add_prefix_space: config.add_prefix_space === true };
  if (!config.tokenizer_class?.startsWith('Qwen2')) return { pre_tokenizer: byteLevel };
  const words = { type: 'Split', pattern: { Regex: gpt4Words('\\p{N}') }, behavior: 'Isolated' };
  const pretokenizers = [words, { ...byteLevel, use_regex: false }];
  return { normalizer: { type: 'NFC' }, pre_tokenizer: { type: 'Sequence', pretokenizers } };
}
