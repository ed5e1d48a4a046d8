// A folder's vocabulary: tokenizer.json, or vocab.json with merges.txt in the same form.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { TensorportError } from '@tensorport/core';
import { quote } from '@tensorport/core/backend';
import * as v from 'valibot';
import { checkForm, damaged, readOptionalFile, readOptionalJson } from '../../model-files.js';
import { checkTokenCount, type LibraryConfig } from '../encoding/definition.js';
import { gpt4Words } from '../encoding/patterns.js';
import { listOf, PAIR_SEPARATOR, type StringList, startOf } from '../encoding/strings.js';
import { Stage } from './pipeline.js';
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
/** `v.record` would copy it, and leave out tokens such as `constructor`. */
const Vocab = v.custom<Record<string, unknown>>(
  (vocab) => typeof vocab === 'object' && vocab !== null,
);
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
  const json = await readOptionalJson(path, v.unknown(), MAX_BYTES);
  if (json === undefined) return undefined;
  const form = checkForm(path, Form, json);
  const { model } = json as { model: LibraryConfig };
  const tokens = Array.isArray(model.vocab)
    ? listOf(checkForm(path, Scored, model.vocab).map(([spelling]) => spelling))
    : spellingsOf(path, model.vocab);
  checkTokenCount(tokens.ends.length, path);
  const {
    type = 'BPE',
    continuing_subword_prefix: prefix,
    end_of_word_suffix: suffix,
  } = form.model;
  const isPlain = type === 'BPE' && Array.isArray(model.merges) && !prefix && !suffix;
  const own = isPlain ? { merges: mergesOf(path, model.merges as unknown[]) } : { library: model };
  return { path, form, tokens, model: own, isBare: false };
}

async function readBare(folder: string, settings: Settings): Promise<Stored | undefined> {
  const [path, mergesPath] = [join(folder, 'vocab.json'), join(folder, 'merges.txt')];
  const vocab = await readOptionalJson(path, v.unknown(), MAX_BYTES);
  const text = await readOptionalFile(mergesPath, MAX_BYTES);
  if (vocab === undefined || !text) return undefined;
  const lines = text
    .toString()
    .replace(/^#version.*/, '')
    .split(/\r?\n/);
  const merges = mergesOf(mergesPath, lines.filter(Boolean));
  const form = checkForm(path, Form, {
    ...bareStages(settings),
    decoder: { type: 'ByteLevel' },
    model: {},
  });
  return { path, form, tokens: spellingsOf(path, vocab), model: { merges }, isBare: true };
}

/** From an object of spellings and their numbers. A number that no token has gets an empty spelling. */
function spellingsOf(path: string, vocab: unknown): StringList {
  const ids = checkForm(path, Vocab, vocab);
  const spellings: string[] = [];
  for (const spelling of Object.keys(ids)) {
    const id = ids[spelling] as number;
    if (!Number.isInteger(id) || id < 0)
      throw damaged(path, `${quote(spelling)} has no token's number`);
    if (spellings[id] !== undefined) throw damaged(path, `two tokens have the number ${id}`);
    spellings[checkTokenCount(id + 1, path) - 1] = spelling;
  }
  checkTokenCount(spellings.length, path);
  return listOf(Array.from(spellings, (spelling) => spelling ?? ''));
}

/** Each is `"left right"`, or `["left", "right"]` where a token may hold a space. */
function mergesOf(path: string, merges: readonly unknown[]): StringList {
  const lefts = new Uint32Array(merges.length);
  const pairs = merges.map((merge, index) => {
    const [left, right, extra] =
      typeof merge === 'string' ? merge.split(' ') : Array.isArray(merge) ? merge : [];
    if (typeof left !== 'string' || typeof right !== 'string' || extra !== undefined) {
      throw damaged(path, `merge ${index + 1} is no pair of tokens`);
    }
    lefts[index] = Buffer.byteLength(left);
    return `${left} ${right}`;
  });
  const list = listOf(pairs);
  lefts.forEach((length, index) => {
    list.bytes[startOf(list, index) + length] = PAIR_SEPARATOR;
  });
  return list;
}

/** These files say nothing of how a text is cut, so the tokenizer's class must. */
function bareStages({ config }: Settings): Partial<Stored['form']> {
  const byteLevel = { type: 'ByteLevel', add_prefix_space: config.add_prefix_space === true };
  if (!config.tokenizer_class?.startsWith('Qwen2')) return { pre_tokenizer: byteLevel };
  const words = { type: 'Split', pattern: { Regex: gpt4Words('\\p{N}') }, behavior: 'Isolated' };
  const pretokenizers = [words, { ...byteLevel, use_regex: false }];
  return { normalizer: { type: 'NFC' }, pre_tokenizer: { type: 'Sequence', pretokenizers } };
}
