// JSON.parse cannot pause, so the arrays of a long program are parsed a piece at a time.

import { isTurnOver, type Steps } from '@tensorport/core/backend';

/** About a millisecond of parsing. */
const PIECE_LENGTH = 1 << 16;
/** Scanning for the pieces takes longer than parsing them, so a shorter text is parsed whole. */
const MOST_WHOLE = 4 * PIECE_LENGTH;

const [QUOTE, COMMA, BACKSLASH] = [0x22, 0x2c, 0x5c];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];

/** What `JSON.parse` gives or throws. */
export function* parseJson(text: string): Steps<unknown> {
  if (text.length <= MOST_WHOLE) return JSON.parse(text);
  const scanner = new Scanner(text);
  while (scanner.advance()) yield;

  // Each array at the second level is parsed by itself, and meanwhile holds only its number.
  const arrays: unknown[][] = [];
  let outline = '';
  let done = 0;
  for (const cuts of scanner.arrays) {
    outline += text.slice(done, (cuts[0] as number) + 1) + arrays.length;
    done = cuts.at(-1) as number;
    arrays.push(yield* parsePieces(text, cuts));
  }
  const root = JSON.parse(outline + text.slice(done));
  if (typeof root !== 'object' || root === null) return root;
  for (const [name, member] of Object.entries(root)) {
    if (Array.isArray(member)) root[name] = arrays[member[0]];
  }
  return root;
}

function* parsePieces(text: string, cuts: readonly number[]): Steps<unknown[]> {
  const items: unknown[] = [];
  for (let at = 1; at < cuts.length; at++) {
    const piece = JSON.parse(`[${text.slice((cuts[at - 1] as number) + 1, cuts[at])}]`);
    if (piece.length === 0 && cuts.length > 2) throw new SyntaxError('a comma is out of place');
    for (const item of piece) items.push(item);
    if (isTurnOver()) yield;
  }
  return items;
}

class Scanner {
  /** For each array at the second level, where its brackets are, and between them some commas. */
  readonly arrays: number[][] = [];
  #cuts: number[] | undefined;
  #position = 0;
  #depth = 0;

  constructor(readonly text: string) {}

  /** Scans one piece's worth, and returns whether there is more. */
  advance(): boolean {
    const { text } = this;
    const end = Math.min(this.#position + PIECE_LENGTH, text.length);
    let at = this.#position;
    for (; at < end; at++) {
      const code = text.charCodeAt(at);
      if (code === QUOTE) {
        for (at++; at < text.length && text.charCodeAt(at) !== QUOTE; at++) {
          if (text.charCodeAt(at) === BACKSLASH) at++;
        }
      } else if (code === OPEN_ARRAY || code === OPEN_OBJECT) {
        if (++this.#depth === 2 && code === OPEN_ARRAY) this.#cuts = [at];
      } else if (code === CLOSE_ARRAY || code === CLOSE_OBJECT) {
        if (this.#depth-- === 2) this.#close(at);
      } else if (code === COMMA && this.#depth === 2 && this.#cuts) {
        if (at - (this.#cuts.at(-1) as number) > PIECE_LENGTH) this.#cuts.push(at);
      }
    }
    this.#position = at;
    return at < text.length;
  }

  #close(at: number): void {
    if (this.#cuts) this.arrays.push([...this.#cuts, at]);
    this.#cuts = undefined;
  }
}
