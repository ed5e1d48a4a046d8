// The symbols of a reply's grammar: the 256 bytes, and after them one for each token.

import { clip, type Range, type Term, type Terms } from './terms.js';

export const BYTES = 256;

/** Above every code point. */
export const CODE_POINTS = 0x110000;

/** For each length in UTF-8, the mark of its first byte and its code points, which are no surrogates. */
const ENCODINGS: readonly (readonly [trailing: number, mark: number, within: Range])[] = [
  [0, 0x00, [0, 0x80]],
  [1, 0xc0, [0x80, 0x800]],
  [2, 0xe0, [0x800, 0xd800]],
  [2, 0xe0, [0xe000, 0x10000]],
  [3, 0xf0, [0x10000, CODE_POINTS]],
];

/** Matches a token whole, whatever its bytes. */
export function symbolOfToken(token: number): number {
  return BYTES + token;
}

export function codePointsOf(text: string): number[] {
  return Array.from(text, (character) => character.codePointAt(0) as number);
}

/** The bytes of a text. */
export function literal(terms: Terms, text: string): Term {
  return terms.word(Buffer.from(text));
}

/** The bytes of any one of these code points. */
export function character(terms: Terms, ranges: readonly Range[]): Term {
  const ways = ENCODINGS.flatMap(([trailing, mark, within]) =>
    clip(ranges, within).map((range) =>
      numerals(terms, range, 64, trailing + 1, ([from, to], place) => {
        const offset = place === trailing ? mark : 0x80;
        return terms.set([[offset + from, offset + to]]);
      }),
    ),
  );
  return terms.or(ways);
}

/** The numbers of a range, in so many digits. `write` gets a range of digits, and their place from the end. */
export function numerals(
  terms: Terms,
  [from, to]: Range,
  base: number,
  length: number,
  write: (digits: Range, place: number) => Term,
): Term {
  if (length === 1) return write([from, to], 0);
  const unit = base ** (length - 1);
  const part = (digits: Range, rest: Range): Term =>
    terms.pair(write(digits, length - 1), numerals(terms, rest, base, length - 1, write));
  const [first, last] = [Math.floor(from / unit), Math.floor((to - 1) / unit)];
  if (first === last) return part([first, first + 1], [from - first * unit, to - first * unit]);
  const [firstWhole, endWhole] = [Math.ceil(from / unit), Math.floor(to / unit)];
  return terms.or([
    ...(first < firstWhole ? [part([first, first + 1], [from % unit, unit])] : []),
    ...(firstWhole < endWhole ? [part([firstWhole, endWhole], [0, unit])] : []),
    ...(last === endWhole ? [part([last, last + 1], [0, to % unit])] : []),
  ]);
}
