// The tokenizer of a Hugging Face folder.

import { damaged } from '../../model-files.js';
import {
  type AddedToken,
  checkTokenCount,
  type LibraryConfig,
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
import { bareProcessor, defaultNames } from './classes.js';
import { type Frames, framingAround, framingOf, stagesOf, stepsOf } from './pipeline.js';
import { readEndTokens, readSettings, readTemplates, type Settings } from './settings.js';
import { readStored, type Stored } from './stored.js';

const MARK_DECODERS = ['Replace', 'ByteFallback', 'Fuse', 'Strip', 'Metaspace'];

/** What encoding a text takes, which is all that a model that does not generate needs. */
export interface FolderEncoding {
  readonly tables: Tables;
  readonly rules: Rules & Frames;
  readonly stored: Stored;
  readonly settings: Settings;
}

export async function readEncoding(folder: string): Promise<FolderEncoding> {
  const own = await readSettings(folder);
  const stored = await readStored(folder, own);
  const { path, form, model, isBare } = stored;
  const named = { ...defaultNames(own, model.kind === 'WordPiece'), ...own.named };
  const specials = [...Object.values(named), ...own.specials];
  const settings = isBare ? { ...own, named, specials } : own;
  const tokens = indexStrings(stored.tokens, 'last');
  const added = addedTokensOf(stored, settings, tokens);
  const cutting = stagesOf(path, form.pre_tokenizer, 'pretokenizers');
  const rules = {
    added,
    normalizer: form.normalizer ?? undefined,
    steps: cutting.flatMap((stage) => stepsOf(path, stage)),
    byteLevel: cutting.some(({ type }) => type === 'ByteLevel'),
    model: modelRulesOf(stored, tokens),
    ...(isBare
      ? bareFraming(stored, settings, added)
      : framingOf(path, stagesOf(path, form.post_processor, 'processors'))),
  };
  const merges = model.kind === 'BPE' ? indexStrings(model.merges, 'last') : undefined;
  const scores = model.kind === 'Unigram' ? model.scores : undefined;
  return { tables: { tokens, merges, scores }, rules, stored, settings };
}

function bareFraming(
  { path, model }: Stored,
  settings: Settings,
  added: readonly AddedToken[],
): Frames {
  const idsOf = (role: string): number[] => tokensNamed(role, settings, added);
  const processor = bareProcessor(settings, model.kind === 'WordPiece', (role) => idsOf(role)[0]);
  if (processor) return framingOf(path, [processor]);
  const asked = (role: string): number[] =>
    settings.config[`add_${role}`] === true ? idsOf(role) : [];
  return framingAround(asked('bos_token'), asked('eos_token'));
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

function modelRulesOf({ path, form, model: stored }: Stored, tokens: StringTable): Rules['model'] {
  const { model } = form;
  const { byte_fallback: byteFallback } = model;
  if (stored.kind === 'other') return { library: stored.library };
  if (stored.kind === 'Unigram')
    return { unigram: { unknown: model.unk_id ?? undefined, byteFallback } };
  if (stored.kind === 'WordPiece') {
    const unknown = findString(tokens, model.unk_token ?? '[UNK]');
    if (unknown === undefined) throw damaged(path, 'it has no token for unknown words');
    const prefix = model.continuing_subword_prefix ?? '##';
    return { wordPiece: { prefix, maxCharacters: model.max_input_chars_per_word, unknown } };
  }
  const unknown = model.unk_token ? findString(tokens, model.unk_token) : undefined;
  const merging = {
    wholeWords: model.ignore_merges,
    byteFallback,
    unknown,
    fusesUnknown: model.fuse_unk,
    dropsEarly: unknown === undefined && !byteFallback,
  };
  return { merging };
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
