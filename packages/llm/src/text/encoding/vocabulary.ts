// From the spellings of tokens to the bytes that they stand for.

import type { AddedToken } from './definition.js';
import { BYTES_OF_LETTERS, byteTokenOf, isMark } from './spellings.js';
import {
  findString,
  type StringList,
  type StringTable,
  sharedBytes,
  sharedWords,
} from './strings.js';

/** Writes the bytes of a spelling at `at`, and gives their end. They are never more than it has. */
type Decode = (
  source: Uint8Array,
  start: number,
  end: number,
  target: Uint8Array,
  at: number,
) => number;

const copy: Decode = (source, start, end, target, at) => {
  for (let from = start; from < end; from++) target[at++] = source[from] as number;
  return at;
};

/** A spelling with a character outside the alphabet stands for itself. */
const fromLetters: Decode = (source, start, end, target, first) => {
  let at = first;
  for (let from = start; from < end; from++) {
    const lead = source[from] as number;
    const code = lead < 0x80 ? lead : ((lead & 0x3f) << 6) | ((source[++from] as number) & 0x3f);
    const byte = lead < 0xe0 ? (BYTES_OF_LETTERS[code] ?? -1) : -1;
    if (byte < 0) return copy(source, start, end, target, first);
    target[at++] = byte;
  }
  return at;
};

const fromMarks: Decode = (source, start, end, target, at) => {
  for (let from = start; from < end; from++) {
    const isSpace = isMark(source, from);
    target[at++] = isSpace ? 0x20 : (source[from] as number);
    if (isSpace) from += 2;
  }
  return at;
};

const DECODINGS = { letters: fromLetters, marks: fromMarks, plain: copy };

export const NO_TEXT: Uint8Array = new Uint8Array(0);

/** The bytes of each token. `overrides` has those that do not follow from a spelling, also past the list. */
export function decodeSpellings(
  { bytes: source, ends: sourceEnds }: StringList,
  decoding: keyof typeof DECODINGS,
  overrides: ReadonlyMap<number, Uint8Array>,
): StringList {
  const decode = DECODINGS[decoding];
  let [count, room] = [sourceEnds.length, sourceEnds.at(-1) ?? 0];
  for (const [token, { length }] of overrides) {
    count = Math.max(count, token + 1);
    room += length;
  }
  const isOverridden = new Uint8Array(count);
  for (const token of overrides.keys()) isOverridden[token] = 1;
  const [bytes, ends] = [sharedBytes(room), sharedWords(count)];
  let [start, at] = [0, 0];
  for (let token = 0; token < count; token++) {
    const end = token < sourceEnds.length ? (sourceEnds[token] as number) : start;
    const own = isOverridden[token] ? overrides.get(token) : undefined;
    at = own ? copy(own, 0, own.length, bytes, at) : decode(source, start, end, bytes, at);
    ends[token] = at;
    start = end;
  }
  return { bytes: bytes.subarray(0, at), ends };
}

/** The bytes of tokens such as `<0x0A>`, by their numbers. */
export function byteTokensIn(tokens: StringTable): Map<number, Uint8Array> {
  const found = new Map<number, Uint8Array>();
  for (let byte = 0; byte < 256; byte++) {
    const token = findString(tokens, byteTokenOf(byte));
    if (token !== undefined) found.set(token, Uint8Array.of(byte));
  }
  return found;
}

export function specialsOf(added: readonly AddedToken[]): Map<number, string> {
  return new Map(added.filter(({ special }) => special).map(({ id, content }) => [id, content]));
}
