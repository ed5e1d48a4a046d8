// The tokenizer of a Hugging Face folder.

import {
  type AddedToken,
  checkTokenCount,
  type LibraryConfig,
  type MergeRules,
  type Opened,
  type Rules,
  type Tables,
} from '../encoding/definition.js';
import { decoderOf, normalizerOf } from '../encoding/library.js';
import { SPACE_MARK } from '../encoding/spellings.js';
import {
  findString,
  indexStrings,
  listOf,
  type StringList,
  type StringTable,
  stringAt,
} from '../encoding/strings.js';
import { byteTokensIn, decodeSpellings, NO_TEXT, specialsOf } from '../encoding/vocabulary.js';
import { framingOf, stagesOf, stepsOf } from './pipeline.js';
import { readEndTokens, readSettings, readTemplates, type Settings } from './settings.js';
import { readStored, type Stored } from './stored.js';

/** What transformers gives a vocab.json whose settings name no token. */
const BARE_TOKEN = '<|endoftext|>';
const MARK_DECODERS = ['Replace', 'ByteFallback', 'Fuse', 'Strip', 'Metaspace'];

/** What encoding a text takes, which is all that a model that does not generate needs. */
export interface FolderEncoding {
  readonly tables: Tables;
  readonly rules: Rules;
  readonly stored: Stored;
  readonly settings: Settings;
}

export async function readEncoding(folder: string): Promise<FolderEncoding> {
  const own = await readSettings(folder);
  const stored = await readStored(folder, own);
  const { path, form, model, isBare } = stored;
  const named = { bos_token: BARE_TOKEN, eos_token: BARE_TOKEN, ...own.named };
  const settings = isBare ? { ...own, named, specials: [BARE_TOKEN, ...own.specials] } : own;
  const tokens = indexStrings(stored.tokens, 'last');
  const added = addedTokensOf(stored, settings, tokens);
  const cutting = stagesOf(path, form.pre_tokenizer, 'pretokenizers');
  const framing = (role: string): number[] =>
    settings.config[`add_${role}`] === true ? tokensNamed(role, settings, added) : [];
  const rules: Rules = {
    added,
    normalizer: form.normalizer ?? undefined,
    steps: cutting.flatMap((stage) => stepsOf(path, stage)),
    byteLevel: cutting.some(({ type }) => type === 'ByteLevel'),
    model: 'merges' in model ? { merging: mergeRulesOf(stored, tokens) } : model,
    ...(isBare
      ? { before: framing('bos_token'), after: framing('eos_token') }
      : framingOf(path, stagesOf(path, form.post_processor, 'processors'))),
  };
  const merges = 'merges' in model ? indexStrings(model.merges, 'last') : undefined;
  return { tables: { tokens, merges }, rules, stored, settings };
}

export async function openFolder(folder: string): Promise<Opened> {
  const { tables, rules, stored, settings } = await readEncoding(folder);
  const decoders = stagesOf(stored.path, stored.form.decoder, 'decoders');
  const texts = textsOf(tables.tokens, rules, decoders);
  const ends = [
    ...(await readEndTokens(folder)),
    ...tokensNamed('eos_token', settings, rules.added),
  ];
  const endTokens = [...new Set(ends)].filter((token) => texts.ends[token] !== undefined);
  const chat = { templates: await readTemplates(folder, settings), variables: settings.named };
  return {
    definition: { tables, rules, chat },
    vocabulary: {
      ...texts,
      endTokens,
      specials: specialsOf(rules.added),
      addsSpace: decoders.length === 0 || decoders.some(dropsSpace),
    },
  };
}

function tokensNamed(role: string, { named }: Settings, added: readonly AddedToken[]): number[] {
  return added.filter(({ content }) => content === named[role]).map(({ id }) => id);
}

/** The settings have the last word on a token that both files list. */
function addedTokensOf(
  { path, form }: Stored,
  settings: Settings,
  tokens: StringTable,
): AddedToken[] {
  const listed = [...form.added_tokens, ...settings.added].filter(({ content }) => content !== '');
  const added = new Map(listed.map((token) => [token.content, token]));
  for (const content of settings.specials) {
    const known = added.get(content);
    const id = known?.id ?? findString(tokens, content);
    if (id !== undefined) added.set(content, { ...known, id, content, special: true });
  }
  for (const { id } of added.values()) checkTokenCount(id + 1, path);
  return [...added.values()];
}

function mergeRulesOf({ form: { model } }: Stored, tokens: StringTable): MergeRules {
  const unknown = model.unk_token ? findString(tokens, model.unk_token) : undefined;
  return {
    wholeWords: model.ignore_merges,
    byteFallback: model.byte_fallback,
    unknown,
    fusesUnknown: model.fuse_unk,
    dropsEarly: unknown === undefined && !model.byte_fallback,
  };
}

function textsOf(
  tokens: StringTable,
  { added, normalizer }: Rules,
  decoders: readonly LibraryConfig[],
): StringList {
  const types = decoders.map(({ type }) => String(type));
  const isMarked = types.length > 0 && types.every((type) => MARK_DECODERS.includes(type));
  const decoding = types.includes('ByteLevel') ? 'letters' : isMarked ? 'marks' : 'plain';
  const decode = decoding === 'plain' ? decoderOf(decoders) : undefined;
  const normalize = normalizer && normalizerOf(normalizer);
  const overrides = types.includes('ByteFallback')
    ? byteTokensIn(tokens)
    : new Map<number, Uint8Array>();
  for (const { id, content, special, normalized } of added) {
    const spelling = normalized && normalize ? normalize(content) : content;
    const text = isMarked ? spelling.replaceAll(SPACE_MARK, ' ') : (decode?.(spelling) ?? spelling);
    if (special || !overrides.has(id)) overrides.set(id, special ? NO_TEXT : Buffer.from(text));
  }
  const texts = decode && Array.from(tokens.ends, (_, token) => decode(stringAt(tokens, token)));
  return decodeSpellings(texts ? listOf(texts) : tokens, decoding, overrides);
}

function dropsSpace(decoder: LibraryConfig): boolean {
  if (decoder.type === 'Strip') return decoder.content === ' ' && decoder.start !== 0;
  if (decoder.type !== 'Metaspace') return decoder.type === 'WordPiece';
  return decoder.prepend_scheme !== 'never' && decoder.add_prefix_space !== false;
}
