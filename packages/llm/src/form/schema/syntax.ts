// JSON's punctuation, blanks and strings, as terms over bytes.

import { Speller } from '../language/speller.js';
import { CODE_POINTS, character, literal, numerals } from '../language/symbols.js';
import {
  clip,
  complement,
  EMPTY,
  NOTHING,
  type Range,
  type Term,
  type Terms,
} from '../language/terms.js';
import type { Bounds } from './facet.js';
import { isRecord } from './keywords.js';

/** The most blanks that start a line. A model cannot loop in blanks, since no run of them is longer. */
const MAX_INDENT = 24;

const SURROGATES: Range = [0xd800, 0xe000];
const CHARACTERS = complement([SURROGATES], [0, CODE_POINTS]);
const CONTROLS: Range = [0, 0x20];
const UNESCAPED = complement([CONTROLS, [0x22, 0x23], [0x5c, 0x5d]]);
const SHORT_ESCAPES = Object.entries({
  '"': '"',
  '\\': '\\',
  '/': '/',
  '\b': 'b',
  '\f': 'f',
  '\n': 'n',
  '\r': 'r',
  '\t': 't',
});

export class Syntax {
  readonly blank: Term;
  readonly comma: Term;
  readonly colon: Term;
  readonly #terms: Terms;
  readonly #speller: Speller;
  readonly #escaped = new Map<Term, Term>();

  constructor(terms: Terms) {
    this.#terms = terms;
    this.#speller = new Speller(terms, (ranges) => this.#character(ranges));
    const space = literal(terms, ' ');
    const indent = terms.repeat(terms.or([space, literal(terms, '\t')]), 0, MAX_INDENT);
    this.blank = terms.optional(terms.or([space, terms.pair(literal(terms, '\n'), indent)]));
    this.comma = terms.pair(literal(terms, ','), this.blank);
    this.colon = terms.pair(literal(terms, ':'), terms.optional(space));
  }

  /** `inside` between two marks, such as `[]`. It starts after the first blank, and has the last one. */
  enclosed([open = '', close = '']: string, inside: Term): Term {
    const terms = this.#terms;
    return terms.sequence([literal(terms, open), this.blank, inside, literal(terms, close)]);
  }

  /** An item that has `count` others before it, and `rest` after it. */
  item(count: number, item: Term, rest: Term): Term {
    return this.#terms.sequence([count > 0 ? this.comma : EMPTY, item, rest]);
  }

  /** The last items, after `count` others, and the last blank. */
  items(count: number, item: Term, [min, max]: Bounds): Term {
    const terms = this.#terms;
    const more = terms.repeat(terms.pair(this.comma, item), Math.max(min - 1, 0), max - 1);
    const none = count > 0 ? this.blank : EMPTY;
    return terms.or([
      min === 0 ? none : NOTHING,
      this.item(count, item, terms.pair(more, this.blank)),
    ]);
  }

  /** Just this value. */
  value(value: unknown): Term {
    const terms = this.#terms;
    const list = (marks: string, parts: Term[]): Term => {
      const spaced = parts.flatMap((part, at) => [
        part,
        at + 1 < parts.length ? this.comma : this.blank,
      ]);
      return this.enclosed(marks, terms.sequence(spaced));
    };
    if (Array.isArray(value))
      return list(
        '[]',
        value.map((item) => this.value(item)),
      );
    if (!isRecord(value)) return literal(terms, JSON.stringify(value));
    return list(
      '{}',
      Object.entries(value).map(([name, part]) => this.member(this.value(name), this.value(part))),
    );
  }

  member(name: Term, value: Term): Term {
    return this.#terms.sequence([name, this.colon, value]);
  }

  /** The language of code points that has all strings of these lengths. */
  lengths([min, max]: Bounds): Term {
    return this.#terms.repeat(this.#terms.set(CHARACTERS), min, max);
  }

  /** The strings of these lengths that are in each of these languages of code points. */
  string(length: Bounds, languages: readonly Term[]): Term {
    const terms = this.#terms;
    const inside =
      languages.length === 0
        ? terms.repeat(this.#character(CHARACTERS), ...length)
        : this.#speller.spell(terms.and([this.lengths(length), ...languages]));
    return terms.sequence([literal(terms, '"'), inside, literal(terms, '"')]);
  }

  #character(ranges: readonly Range[]): Term {
    const set = this.#terms.set(ranges);
    const spelled = this.#escaped.get(set) ?? this.#spellings(ranges);
    this.#escaped.set(set, spelled);
    return spelled;
  }

  #spellings(ranges: readonly Range[]): Term {
    const terms = this.#terms;
    const isIn = (point: number): boolean =>
      ranges.some(([from, to]) => from <= point && point < to);
    const plain = character(
      terms,
      UNESCAPED.flatMap((within) => clip(ranges, within)),
    );
    const short = SHORT_ESCAPES.filter(([meant]) => isIn(meant.charCodeAt(0)));
    const units = [...clip(ranges, CONTROLS), ...clip(ranges, [0x7f, 0x10000])];
    const hasAstral = ranges.some(([from, to]) => from <= 0x10000 && to >= CODE_POINTS);
    return terms.or([
      plain,
      ...short.map(([, letter]) => literal(terms, `\\${letter}`)),
      ...units.map((range) => this.#unit(range)),
      hasAstral ? terms.pair(this.#unit([0xd800, 0xdc00]), this.#unit([0xdc00, 0xe000])) : NOTHING,
    ]);
  }

  /** An escape such as `\u00e9`. */
  #unit(range: Range): Term {
    const terms = this.#terms;
    const hex = (digits: Range): Term =>
      terms.set([
        ...clip([digits], [0, 10]).map(([from, to]): Range => [from + 0x30, to + 0x30]),
        ...clip([digits], [10, 16]).flatMap(([from, to]): Range[] => [
          [from + 0x37, to + 0x37],
          [from + 0x57, to + 0x57],
        ]),
      ]);
    return terms.pair(literal(terms, '\\u'), numerals(terms, range, 16, 4, hex));
  }
}
