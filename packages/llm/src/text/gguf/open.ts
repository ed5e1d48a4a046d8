// The tokenizer inside a GGUF, as llama.cpp understands it.

import { TensorportError } from '@tensorport/core';
import { quote } from '@tensorport/core/backend';
import {
  checkTokenCount,
  type Opened,
  type Rules,
  type Tables,
  type WordStep,
} from '../encoding/definition.js';
import { isolating } from '../encoding/patterns.js';
import { SPACE_MARK } from '../encoding/spellings.js';
import {
  indexStrings,
  type StringTable,
  separatePairs,
  sharedBytes,
  startOf,
  stringAt,
} from '../encoding/strings.js';
import { byteTokensIn, decodeSpellings, NO_TEXT, specialsOf } from '../encoding/vocabulary.js';
import { Keys } from './keys.js';
import type { StoredTokenizer } from './read.js';
import { addedTokensOf, settleRoles, TYPE } from './roles.js';
import { SPLITTINGS } from './splitting.js';

/** What differs between SentencePiece and byte-pair encoding. */
interface Scheme extends Pick<Rules, 'steps' | 'byteLevel' | 'model'> {
  readonly tables: Tables;
  readonly addsStart: boolean;
  readonly addsSpace: boolean;
}

const MODELS = ['gpt2', 'llama', 'gemma4'];
const TEMPLATE_KEY = /^tokenizer\.chat_template(?:\.(.+))?$/;

export function openGguf(stored: StoredTokenizer): Opened {
  const keys = new Keys(stored);
  const kind = kindOf(keys, stored.path);
  const tokens = indexStrings(keys.strings('tokens'), 'last');
  const count = checkTokenCount(tokens.ends.length, stored.path);
  const isScored = kind === 'llama';
  const [unk, bos, eos] = ['unknown', 'bos', 'eos'].map((role, usual) =>
    keys.token(role, count, isScored ? usual : undefined),
  );
  const { tables, addsStart, addsSpace, ...scheme } = isScored
    ? scoredScheme(keys, tokens, unk)
    : mergedScheme(keys, tokens, kind, stored.path);
  const types = new Uint8Array(count).fill(TYPE.normal);
  types.set(keys.numbers('token_type', count) ?? []);
  const endTokens = settleRoles(keys, tokens, types, eos);
  const added = addedTokensOf(tokens, types, String(stored.values['general.name']));
  const before = addsStart && bos !== undefined ? [bos] : [];
  const after = keys.flag('add_eos_token') && eos !== undefined ? [eos] : [];
  const variables = spellRoles(tokens, { bos, eos, unk, pad: keys.token('padding', count) });
  const texts = decodeSpellings(
    tokens,
    scheme.byteLevel ? 'letters' : 'marks',
    overridesOf(tokens, types),
  );
  return {
    definition: {
      tables,
      rules: { ...scheme, added, before, after },
      chat: { templates: templatesOf(stored), variables, startToken: before[0] },
    },
    vocabulary: { ...texts, endTokens, specials: specialsOf(added), addsSpace },
  };
}

function kindOf(keys: Keys, path: string): string {
  const kind = keys.text('model') ?? 'none';
  if (MODELS.includes(kind)) return kind;
  if (kind === 'none' || kind === 'no_vocab')
    throw new TensorportError('NOT_FOUND', `${path} has no tokenizer.`);
  throw unknownName(path, 'model', kind, MODELS);
}

function unknownName(
  path: string,
  key: string,
  name: string,
  known: Iterable<string>,
): TensorportError {
  return new TensorportError(
    'UNSUPPORTED',
    `${path} has the unknown "tokenizer.ggml.${key}" ${quote(name)}.`,
    {
      fix: `The known ones are ${[...known].sort().join(', ')}.`,
    },
  );
}

function scoredScheme(keys: Keys, tokens: StringTable, unknown: number | undefined): Scheme {
  const count = tokens.ends.length;
  const scores = new Float32Array(sharedBytes(4 * count).buffer);
  scores.set(keys.numbers('scores', count) ?? []);
  if (scores.includes(Number.NaN)) throw keys.damaged('scores', 'holds a NaN');
  const addsSpace = keys.flag('add_space_prefix') ?? true;
  return {
    tables: { tokens, scores },
    steps: [{ kind: 'mark', mark: SPACE_MARK, prefix: addsSpace ? 'regardless' : 'never' }],
    byteLevel: false,
    model: { merging: { byteFallback: true, unknown } },
    addsStart: keys.flag('add_bos_token') ?? true,
    addsSpace,
  };
}

function mergedScheme(keys: Keys, tokens: StringTable, kind: string, path: string): Scheme {
  const name = kind === 'gemma4' ? kind : keys.text('pre') || 'default';
  const splitting = SPLITTINGS.get(name);
  if (!splitting) throw unknownName(path, 'pre', name, SPLITTINGS.keys());
  const { patterns, wholeWords, addsStart = false, marksSpaces = false } = splitting;
  const merges = keys.strings('merges');
  const wrong = separatePairs(merges);
  if (wrong >= 0)
    throw keys.damaged('merges', `holds ${quote(stringAt(merges, wrong))}, which is no pair`);
  const marking: WordStep[] = marksSpaces
    ? [{ kind: 'mark', mark: SPACE_MARK, prefix: 'never' }]
    : [];
  return {
    tables: { tokens, merges: indexStrings(merges, 'first') },
    steps: [...marking, ...patterns.map(isolating)],
    byteLevel: !marksSpaces,
    model: { merging: { wholeWords, byteFallback: marksSpaces } },
    // Early files of Gemma 4 wrongly say that it has none.
    addsStart: name === 'gemma4' || (keys.flag('add_bos_token') ?? addsStart),
    addsSpace: false,
  };
}

/** The bytes of the tokens that are not of the normal type. */
function overridesOf(tokens: StringTable, types: Uint8Array): Map<number, Uint8Array> {
  const overrides = new Map<number, Uint8Array>();
  const bytes = types.includes(TYPE.byte) ? byteTokensIn(tokens) : undefined;
  for (let token = 0; token < types.length; token++) {
    const type = types[token];
    if (type === TYPE.normal) continue;
    if (type === TYPE.userDefined) {
      overrides.set(token, tokens.bytes.subarray(startOf(tokens, token), tokens.ends[token]));
    } else overrides.set(token, bytes?.get(token) ?? NO_TEXT);
  }
  return overrides;
}

function spellRoles(
  tokens: StringTable,
  roles: Record<string, number | undefined>,
): Record<string, string> {
  return Object.fromEntries(
    Object.entries(roles).flatMap(([role, token]) =>
      token === undefined ? [] : [[`${role}_token`, stringAt(tokens, token)]],
    ),
  );
}

function templatesOf({ values }: StoredTokenizer): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values).flatMap(([key, value]) => {
      const match = TEMPLATE_KEY.exec(key);
      return match && value && typeof value === 'string' ? [[match[1] ?? 'default', value]] : [];
    }),
  );
}
