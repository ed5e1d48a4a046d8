// A folder's vocabulary: tokenizer.json, or vocab.txt or vocab.json with merges.txt in the same form.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { TensorportError } from '@tensorport/core';
import { quote } from '@tensorport/core/backend';
import * as v from 'valibot';
import { checkForm, damaged, readOptionalFile, readOptionalJson } from '../../model-files.js';
import { checkTokenCount, type LibraryConfig } from '../encoding/definition.js';
import { listOf, PAIR_SEPARATOR, type StringList, startOf } from '../encoding/strings.js';
import { bareStages, overridingStages } from './classes.js';
import { Stage, TokenId } from './pipeline.js';
import { AddedTokenForm, type Settings } from './settings.js';

const MAX_BYTES = 128 << 20;
const SENTENCE_PIECE_FILES = [
  'tokenizer.model',
  'sentencepiece.bpe.model',
  'spiece.model',
  'spm.model',
];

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
    max_input_chars_per_word: v.nullish(TokenId, 100),
    unk_id: v.nullish(TokenId),
    fuse_unk: Flag,
    byte_fallback: Flag,
    ignore_merges: Flag,
  }),
});
/** `v.record` would copy it, and leave out tokens such as `constructor`. */
const Vocab = v.custom<Record<string, unknown>>(
  (vocab) => typeof vocab === 'object' && vocab !== null,
);
const Scored = v.custom<[string, number][]>((vocab) =>
  (vocab as unknown[][]).every(
    (entry) => typeof entry?.[0] === 'string' && typeof entry[1] === 'number',
  ),
);

export interface Stored {
  readonly path: string;
  readonly form: v.InferOutput<typeof Form>;
  readonly tokens: StringList;
  readonly model:
    | { readonly kind: 'BPE'; readonly merges: StringList }
    | { readonly kind: 'Unigram'; readonly scores: Float64Array }
    | { readonly kind: 'WordPiece' }
    | { readonly kind: 'other'; readonly library: LibraryConfig };
  /** Whether the settings, and not `form`, say which tokens go around a text. */
  readonly isBare: boolean;
}

export async function readStored(folder: string, settings: Settings): Promise<Stored> {
  const stored =
    (await readWhole(join(folder, 'tokenizer.json'), settings)) ??
    (await readBare(folder, settings)) ??
    (await readWordPieces(join(folder, 'vocab.txt'), settings));
  if (stored) return stored;
  const model = SENTENCE_PIECE_FILES.find((name) => existsSync(join(folder, name)));
  if (model) {
    throw new TensorportError('UNSUPPORTED', `${folder} has its tokenizer only as ${model}.`, {
      fix: "Write tokenizer.json with transformers' `AutoTokenizer.from_pretrained(folder).save_pretrained(folder)`.",
    });
  }
  throw new TensorportError(
    'NOT_FOUND',
    `${folder} has neither tokenizer.json, vocab.txt, nor vocab.json with merges.txt.`,
    {
      fix: "Download the tokenizer's files from the model's repository, beside the weights.",
    },
  );
}

async function readWhole(path: string, settings: Settings): Promise<Stored | undefined> {
  const json = await readOptionalJson(path, v.unknown(), MAX_BYTES);
  if (json === undefined) return undefined;
  const own = checkForm(path, Form, json);
  const form = { ...own, ...overridingStages(settings, own) };
  const { model } = json as { model: LibraryConfig };
  if (!Array.isArray(model.vocab)) {
    const tokens = spellingsOf(path, model.vocab);
    return { path, form, tokens, model: modelOf(path, form, model), isBare: false };
  }
  const scored = checkForm(path, Scored, model.vocab);
  const scores = new Float64Array(new SharedArrayBuffer(8 * checkTokenCount(scored.length, path)));
  scores.set(scored.map(([, score]) => score));
  const tokens = listOf(scored.map(([spelling]) => spelling));
  return { path, form, tokens, model: { kind: 'Unigram', scores }, isBare: false };
}

/** Early files do not name their type. */
function modelOf(path: string, form: Stored['form'], model: LibraryConfig): Stored['model'] {
  const { continuing_subword_prefix: prefix, end_of_word_suffix: suffix } = form.model;
  const { type = prefix && !model.merges ? 'WordPiece' : 'BPE' } = form.model;
  if (type === 'WordPiece') return { kind: type };
  const isPlain = type === 'BPE' && Array.isArray(model.merges) && !prefix && !suffix;
  if (!isPlain) return { kind: 'other', library: model };
  return { kind: type, merges: mergesOf(path, model.merges as unknown[]) };
}

async function readWordPieces(path: string, settings: Settings): Promise<Stored | undefined> {
  const text = await readOptionalFile(path, MAX_BYTES);
  if (!text) return undefined;
  const lines = text.toString().split(/\r?\n/);
  if (lines.at(-1) === '') lines.pop();
  checkTokenCount(lines.length, path);
  const model = { unk_token: settings.named.unk_token };
  const form = checkForm(path, Form, { ...bareStages(settings, true), model });
  return { path, form, tokens: listOf(lines), model: { kind: 'WordPiece' }, isBare: true };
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
    ...bareStages(settings, false),
    decoder: { type: 'ByteLevel' },
    model: {},
  });
  return {
    path,
    form,
    tokens: spellingsOf(path, vocab),
    model: { kind: 'BPE', merges },
    isBare: true,
  };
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
