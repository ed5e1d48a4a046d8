// Reads a grammar in GBNF.

import { TensorportError } from '@tensorport/core';
import { quote } from '@tensorport/core/backend';
import { edgesOf } from './language/edges.js';
import { prune } from './language/prune.js';
import { BYTES, CODE_POINTS, character, symbolOfToken } from './language/symbols.js';
import { complement, type Range, type Rule, type Term, type Terms } from './language/terms.js';

/** The token that a grammar names by its number or its spelling, if there is one. */
export type FindToken = (name: number | string) => number | undefined;

const MAX_DEPTH = 256;
const BLANKS = /(?:[ \t\r\n\uFEFF]+|#[^\r\n]*)*/y;
const NAME = /[\w-]+/y;
/** The start of the next rule ends one, so a rule may go over lines in any way. */
const END_OF_SEQUENCE = /(?=[|)]|$|[\w-]+[ \t]*::=)/y;
const ESCAPES: Readonly<Record<string, string>> = { t: '\t', r: '\r', n: '\n' };
const REPEATS: Readonly<Record<string, Range>> = {
  '*': [0, Number.POSITIVE_INFINITY],
  '+': [1, Number.POSITIVE_INFINITY],
  '?': [0, 1],
};

/** The rule `root`, pruned. */
export function readGbnf(terms: Terms, source: string, findToken: FindToken): Term {
  const rules = new Reader(terms, source, findToken).rules();
  const root = rules.get('root');
  if (!root) throw new TensorportError('INVALID_ARGUMENT', 'the grammar has no rule "root".');
  prune(terms.or([...rules.values()]));
  if (root.isDead) {
    const detail =
      'the grammar matches no text: each way from "root" goes on for ever or is empty.';
    throw new TensorportError('INVALID_ARGUMENT', detail);
  }
  // This finds left recursion now, and not in the middle of a reply.
  for (const rule of rules.values()) edgesOf(terms, rule);
  return root;
}

class Reader {
  readonly #terms: Terms;
  readonly #source: string;
  readonly #findToken: FindToken;
  readonly #rules = new Map<string, Term & Rule>();
  /** Where each rule that is not defined yet was first used. */
  readonly #missing = new Map<string, number>();
  #at = 0;

  constructor(terms: Terms, source: string, findToken: FindToken) {
    this.#terms = terms;
    this.#source = source;
    this.#findToken = findToken;
  }

  rules(): ReadonlyMap<string, Term> {
    this.#match(BLANKS);
    while (this.#at < this.#source.length) {
      const name = this.#take(NAME)?.[0] ?? this.#fail('expected the name of a rule');
      if (!this.#take(/::=/y)) this.#fail('expected "::="');
      const rule = this.#rule(name, this.#at);
      this.#missing.delete(name);
      rule.body = this.#alternatives(0);
    }
    for (const [name, at] of this.#missing) this.#fail(`there is no rule ${quote(name)}`, at);
    return this.#rules;
  }

  #rule(name: string, at: number): Term & Rule {
    if (!this.#rules.has(name)) {
      this.#rules.set(name, this.#terms.rule(name));
      this.#missing.set(name, at);
    }
    return this.#rules.get(name) as Term & Rule;
  }

  #alternatives(depth: number): Term {
    if (depth > MAX_DEPTH) {
      const detail = `the grammar's parentheses are over ${MAX_DEPTH} deep.`;
      throw new TensorportError('LIMIT_EXCEEDED', detail);
    }
    const ways: Term[] = [];
    do {
      const items: Term[] = [];
      while (!this.#match(END_OF_SEQUENCE)) items.push(this.#repeated(this.#item(depth)));
      ways.push(this.#terms.sequence(items));
    } while (this.#take(/\|/y));
    return this.#terms.or(ways);
  }

  #item(depth: number): Term {
    const start = this.#at;
    if (this.#match(/"/y)) return this.#string();
    if (this.#match(/\[/y)) return this.#class();
    if (this.#take(/\./y)) return character(this.#terms, [[0, CODE_POINTS]]);
    if (this.#take(/\(/y)) {
      const group = this.#alternatives(depth + 1);
      return this.#take(/\)/y) ? group : this.#fail('this "(" is not closed', start);
    }
    const token = this.#take(/(!?)(<\[(\d+)\]>|<[^>\n]*>)/y);
    if (token) return this.#token(token, start);
    const name = this.#take(NAME)?.[0] ?? this.#fail('expected a string, a class, a rule or "("');
    return this.#rule(name, start);
  }

  #repeated(item: Term): Term {
    let term = item;
    for (let counts = this.#counts(); counts; counts = this.#counts()) {
      term = this.#terms.repeat(term, ...counts);
    }
    return term;
  }

  #counts(): Range | undefined {
    const start = this.#at;
    const sign = this.#take(/[*+?{]/y)?.[0];
    if (sign !== '{') return sign ? REPEATS[sign] : undefined;
    const [, min, comma, max] =
      this.#take(/(\d{1,15})\s*(?:(,)\s*(?:(\d{1,15})\s*)?)?\}/y) ??
      this.#fail('expected counts such as {2}, {2,} or {2,5}', start);
    const counts: Range = [Number(min), Number(comma ? (max ?? 'Infinity') : min)];
    return counts[0] <= counts[1] ? counts : this.#fail('the counts are in the wrong order', start);
  }

  #string(): Term {
    const start = this.#at - 1;
    const bytes: number[] = [];
    while (!this.#take(/"/y)) {
      const point = this.#codePoint(start);
      if (point >= 0xd800 && point < 0xe000) this.#fail('a surrogate is no character', start);
      bytes.push(...Buffer.from(String.fromCodePoint(point)));
    }
    return this.#terms.word(bytes);
  }

  #class(): Term {
    const start = this.#at - 1;
    const isNegated = this.#match(/\^/y);
    const ranges: Range[] = [];
    while (!this.#take(/\]/y)) {
      const first = this.#codePoint(start);
      const last = this.#match(/-(?!\])/y) ? this.#codePoint(start) : first;
      if (last < first) this.#fail('a range of this class is in the wrong order', start);
      ranges.push([first, last + 1]);
    }
    return character(this.#terms, isNegated ? complement(ranges) : ranges);
  }

  /** `start` is where the string or the class began. */
  #codePoint(start: number): number {
    const plain = this.#match(/[^\\]/uy)?.[0] ?? this.#match(/\\([!-/:-@[-`{-~ ])/y)?.[1];
    const text = plain ?? ESCAPES[this.#match(/\\([trn])/y)?.[1] ?? ''];
    if (text) return text.codePointAt(0) as number;
    if (this.#at === this.#source.length) this.#fail('this is not closed', start);
    const at = this.#at;
    const hex = this.#match(/\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8})/y)?.[0] ?? '';
    const point = Number.parseInt(hex.slice(2), 16);
    return point < CODE_POINTS ? point : this.#fail('this escape names no character', at);
  }

  #token([, isNegated, spelling = '', number]: RegExpExecArray, start: number): Term {
    const token =
      this.#findToken(number ? Number(number) : spelling) ??
      this.#fail(`${quote(spelling)} is not one token of the model`, start);
    const symbol = symbolOfToken(token);
    const ranges: Range[] = [[symbol, symbol + 1]];
    return this.#terms.set(isNegated ? complement([[0, BYTES], ...ranges]) : ranges);
  }

  #match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#at;
    const found = pattern.exec(this.#source);
    if (found) this.#at = pattern.lastIndex;
    return found;
  }

  /** Also passes over the blanks and comments that follow. */
  #take(pattern: RegExp): RegExpExecArray | null {
    const found = this.#match(pattern);
    if (found) this.#match(BLANKS);
    return found;
  }

  #fail(problem: string, at: number = this.#at): never {
    const lines = this.#source.slice(0, at).split('\n');
    const place = `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
    throw new TensorportError('INVALID_ARGUMENT', `the grammar is wrong at ${place}: ${problem}.`);
  }
}
