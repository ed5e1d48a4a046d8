// From texts and pairs of them to what a model reads: cut to its length, with its special tokens.

import type { Layouts, Slot } from '../encoding/definition.js';
import type { Encoder } from '../encoding/encoder.js';
import { TokenList } from '../encoding/token-list.js';

/** One text, or a pair. */
export type Passage = string | readonly [string, string];

export interface Framing {
  /** Special tokens included. It leaves room for them. */
  readonly maxLength: number;
  /** The end of a text that is dropped. */
  readonly side: 'left' | 'right';
}

/** Passage `i` is from `ends[i - 1]`, or 0, to `ends[i]`. */
export interface Framed {
  readonly tokens: Uint32Array;
  readonly types: Uint8Array;
  readonly ends: Uint32Array;
  readonly truncated: Uint8Array;
}

/** So many tokens beside a cut in a text may differ from those of the whole text. */
const MARGIN = 128;
const CHARACTERS_PER_TOKEN = 6;
/** Unigram's first tokens may depend on a word's end, so a word of up to this length is never cut. */
const LONGEST_WORD = 8192;

export class Framer {
  readonly #encoder: Encoder;
  readonly #layouts: Layouts;
  readonly #framing: Framing;
  /** A query comes with each of its passages. */
  #query: { readonly text: string; readonly tokens: number[] } | undefined;

  constructor(encoder: Encoder, layouts: Layouts, framing: Framing) {
    this.#encoder = encoder;
    this.#layouts = layouts;
    this.#framing = framing;
  }

  frame(passages: readonly Passage[]): Framed {
    const [tokens, types]: [number[], number[]] = [[], []];
    const [ends, truncated] = [new Uint32Array(passages.length), new Uint8Array(passages.length)];
    for (const [index, passage] of passages.entries()) {
      const layout = typeof passage === 'string' ? this.#layouts.single : this.#layouts.pair;
      const room = this.#framing.maxLength - specialCount(layout);
      const parts =
        typeof passage === 'string' ? [this.#read(passage, room)] : this.#pair(passage, room);
      const kept = this.#cut(parts, room);
      for (const { content, type } of layout) {
        for (const token of typeof content === 'number' ? (kept[content] ?? []) : content) {
          tokens.push(token);
          types.push(type);
        }
      }
      ends[index] = tokens.length;
      truncated[index] = Number(kept !== parts);
    }
    return { tokens: new Uint32Array(tokens), types: new Uint8Array(types), ends, truncated };
  }

  /** Two long texts share the room, and the longer gets an odd token. Only that takes more reading. */
  #pair([query, text]: readonly [string, string], room: number): number[][] {
    if (this.#query?.text !== query) this.#query = { text: query, tokens: this.#read(query, room) };
    let parts = [this.#query.tokens, this.#read(text, room)];
    for (let most = room; room % 2 === 1 && parts.every(({ length }) => length > most); ) {
      most *= 4;
      parts = [this.#read(query, most), this.#read(text, most)];
    }
    return parts;
  }

  /** As `longest_first` does. Parts that fit are given back themselves. */
  #cut(parts: number[][], room: number): number[][] {
    const [first = 0, second = 0] = parts.map(({ length }) => length);
    if (first + second <= room) return parts;
    const shorter = Math.min(first, second, Math.floor(room / 2));
    const longer = first > second ? 0 : 1;
    return parts.map((tokens, index) => {
      const count = index === longer ? room - shorter : shorter;
      return this.#framing.side === 'left'
        ? tokens.slice(tokens.length - count)
        : tokens.slice(0, count);
    });
  }

  /** All of a text's tokens, or more than `count` from the end that is kept. */
  #read(text: string, count: number): number[] {
    const { side } = this.#framing;
    for (let length = CHARACTERS_PER_TOKEN * (count + MARGIN); ; length *= 4) {
      const part = wholeWords(text, length, side);
      const output = new TokenList(Number.POSITIVE_INFINITY);
      this.#encoder.encodeInto(output, part);
      if (part.length === text.length || output.tokens.length > count + MARGIN)
        return output.tokens;
    }
  }
}

/** At least `length` characters from the end that is kept, up to a space. */
function wholeWords(text: string, length: number, side: Framing['side']): string {
  const part = keptPart(text, length + LONGEST_WORD, side);
  if (part.length <= length) return part;
  if (side === 'left') return part.slice(Math.max(part.lastIndexOf(' ', part.length - length), 0));
  const space = part.indexOf(' ', length);
  return space < 0 ? part : part.slice(0, space);
}

export function keptPart(text: string, length: number, side: Framing['side']): string {
  return side === 'left' ? text.slice(-length) : text.slice(0, length);
}

export function specialCount(layout: readonly Slot[]): number {
  return layout.reduce(
    (sum, { content }) => sum + (typeof content === 'number' ? 0 : content.length),
    0,
  );
}
