// The normalizers of tokenizer.json that `@huggingface/tokenizers` runs otherwise than the Rust library.

import type { LibraryConfig } from './definition.js';

export type Normalizer = (text: string) => string;

const FORMS: readonly unknown[] = ['NFC', 'NFD', 'NFKC', 'NFKD'];
const MANY_MARKS = /([\p{M}\uff9e\uff9f]{256})/u;
const UNPRINTABLE = /(?![\t\n\r])[\p{Cc}\p{Cf}\p{Co}\ufffd]/gu;
const IDEOGRAPH =
  /[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\u{20000}-\u{2a6df}\u{2a700}-\u{2b81f}\u{2b920}-\u{2ceaf}\u{2f800}-\u{2fa1f}]/gu;
const GRAPHEME = /\r\n|[\p{Cc}\p{Cf}]|.(?:[\p{Grapheme_Extend}\p{Mc}\u0e33\u0eb3]|\u200d)*/gsu;
/** A longer grapheme is mapped one character at a time. */
const MAX_GRAPHEME_BYTES = 5;

const utf8 = new TextEncoder();

export function ownNormalizerOf(config: LibraryConfig): Normalizer | undefined {
  if (config.type === 'Lowercase') return lowercase;
  if (FORMS.includes(config.type)) return (text) => normalizeIn(config.type as string, text);
  if (config.type === 'BertNormalizer') return bertNormalizer(config);
  if (config.type !== 'Precompiled') return undefined;
  return precompiled(Buffer.from(String(config.precompiled_charsmap ?? ''), 'base64'));
}

/** Ordering a run of marks takes time by the square of its length, so one that no language has is cut. */
function normalizeIn(form: string, text: string): string {
  return text
    .split(MANY_MARKS)
    .map((part) => part.normalize(form))
    .join('');
}

/** One character at a time, so a word's last sigma is like any other. */
function lowercase(text: string): string {
  return text.replaceAll('Σ', 'σ').toLowerCase();
}

function bertNormalizer(config: LibraryConfig): Normalizer {
  const stripsAccents = config.strip_accents ?? config.lowercase;
  return (given) => {
    let text = given;
    if (config.clean_text) text = text.replace(UNPRINTABLE, '').replace(/\p{White_Space}/gu, ' ');
    if (config.handle_chinese_chars) text = text.replace(IDEOGRAPH, ' $& ');
    if (stripsAccents) text = normalizeIn('NFD', text).replace(/\p{Mn}/gu, '');
    return config.lowercase ? lowercase(text) : text;
  };
}

/** SentencePiece's map: the size of a double-array trie, the trie, and the replacements that it points to. */
function precompiled(map: Buffer): Normalizer {
  if (map.length < 4) return (text) => text;
  const size = Math.min(map.readUInt32LE(0), map.length - 4) & ~3;
  const units = new Int32Array(new Uint8Array(map.subarray(4, 4 + size)).buffer);
  const replacements = map.subarray(4 + size);
  const key = new Uint8Array(MAX_GRAPHEME_BYTES);
  const replacementOf = (grapheme: string): string | undefined => {
    const { read, written } = utf8.encodeInto(grapheme, key);
    const start = read === grapheme.length ? shortestMatch(units, key, written) : undefined;
    if (start === undefined) return undefined;
    return replacements.toString('utf8', start, replacements.indexOf(0, start));
  };
  const byCharacter = (grapheme: string): string =>
    grapheme.length === 1 ? grapheme : grapheme.replace(/./gsu, (one) => replacementOf(one) ?? one);
  return (text) => text.replace(GRAPHEME, (each) => replacementOf(each) ?? byCharacter(each));
}

/** The value of the shortest start of `key` that the trie holds. */
function shortestMatch(units: Int32Array, key: Uint8Array, length: number): number | undefined {
  const offsetOf = (unit: number): number => (unit >>> 10) << (unit & 0x200 ? 8 : 0);
  let node = offsetOf(units[0] ?? 0);
  for (let at = 0; at < length; at++) {
    const byte = key[at] as number;
    const unit = units[node ^ byte] ?? -1;
    if (byte === 0 || (unit & 0x8000_00ff) !== byte) break;
    node ^= byte ^ offsetOf(unit);
    if (unit & 0x100) return (units[node] ?? 0) & 0x7fff_ffff;
  }
  return undefined;
}
