// The grammar of a reply that may or must call tools.

import { quote } from '@tensorport/core/backend';
import { prune } from '../language/prune.js';
import { BYTES, literal, symbolOfToken } from '../language/symbols.js';
import { complement, EMPTY, type Range, type Term, type Terms } from '../language/terms.js';
import { TYPES } from '../schema/facet.js';
import type { Schema } from '../schema/keywords.js';
import { Syntax } from '../schema/syntax.js';
import { writeSchema } from '../schema/writer.js';
import {
  ARGUMENTS,
  CALL_ID,
  DIALECTS,
  type Dialect,
  type DialectName,
  ID_LENGTH,
  startOfOpener,
} from './dialects.js';

export interface CallsRequest {
  readonly dialect: DialectName;
  readonly tools: readonly { readonly name: string; readonly parameters: Schema }[];
  /** How many calls the reply has. Only with `any` may it have text. */
  readonly count: 'any' | 'some' | 'one';
}

export function writeCalls(
  terms: Terms,
  request: CallsRequest,
  specials: ReadonlyMap<number, string>,
): Term {
  const root = new Calls(terms, request, specials).reply();
  prune(root);
  return root;
}

class Calls {
  readonly #terms: Terms;
  readonly #syntax: Syntax;
  readonly #request: CallsRequest;
  readonly #dialect: Dialect;
  readonly #specials: ReadonlyMap<number, string>;

  constructor(terms: Terms, request: CallsRequest, specials: ReadonlyMap<number, string>) {
    this.#terms = terms;
    this.#syntax = new Syntax(terms);
    this.#request = request;
    this.#dialect = DIALECTS[request.dialect];
    this.#specials = specials;
  }

  reply(): Term {
    const terms = this.#terms;
    const { openers, before, between, after } = this.#dialect;
    const opener = terms.or(openers.map((mark) => this.#mark(mark)));
    const call = terms.or(
      this.#request.tools.map(({ name, parameters }) => this.#call(name, parameters)),
    );
    const next = terms.sequence([
      this.#marks(between),
      this.#dialect.call === 'bare' ? opener : EMPTY,
      call,
    ]);
    const more = this.#request.count === 'one' ? EMPTY : terms.repeat(next, 0);
    const calls = terms.sequence([
      before.length > 0 ? this.#marks(before) : this.#syntax.blank,
      call,
      more,
      this.#marks(after),
    ]);
    return this.#request.count === 'any' ? this.#textThen(calls) : terms.pair(opener, calls);
  }

  #call(name: string, parameters: Schema): Term {
    const [terms, syntax] = [this.#terms, this.#syntax];
    const values = writeSchema(
      terms,
      parameters,
      `the parameters of the tool ${quote(name)}`,
      TYPES.object,
    );
    const id = terms.repeat(
      terms.set([
        [0x30, 0x3a],
        [0x41, 0x5b],
        [0x61, 0x7b],
      ]),
      ID_LENGTH,
      ID_LENGTH,
    );
    const field = (key: string, value: Term): Term => syntax.member(syntax.value(key), value);
    const named = (key: string): Term =>
      terms.sequence([syntax.value(name), syntax.comma, field(key, values)]);
    switch (this.#dialect.call) {
      case 'object': {
        const quoted = terms.sequence([literal(terms, '"'), id, literal(terms, '"')]);
        const last =
          this.#request.dialect === 'mistral'
            ? terms.optional(terms.pair(syntax.comma, field('id', quoted)))
            : EMPTY;
        return syntax.enclosed(
          '{}',
          terms.sequence([field('name', named('arguments')), last, syntax.blank]),
        );
      }
      case 'bare':
        return terms.sequence([
          this.#marks([]),
          named('parameters'),
          syntax.blank,
          literal(terms, '}'),
        ]);
      case 'marked': {
        const numbered = terms.optional(terms.pair(this.#mark(CALL_ID), id));
        return terms.sequence([literal(terms, name), numbered, this.#mark(ARGUMENTS), values]);
      }
    }
  }

  #marks(marks: readonly string[]): Term {
    const { blank } = this.#syntax;
    return this.#terms.sequence([blank, ...marks.flatMap((mark) => [this.#mark(mark), blank])]);
  }

  #mark(mark: string): Term {
    return this.#terms.or([
      literal(this.#terms, mark),
      this.#tokens((spelling) => spelling === mark),
    ]);
  }

  #tokens(isWanted: (spelling: string) => boolean): Term {
    const wanted = [...this.#specials].filter(([, spelling]) => isWanted(spelling));
    return this.#terms.set(
      wanted.map(([token]): Range => [symbolOfToken(token), symbolOfToken(token) + 1]),
    );
  }

  /** Any text, but `calls` follows an opener. A state is the part of one that the text ends in. */
  #textThen(calls: Term): Term {
    const terms = this.#terms;
    const { openers } = this.#dialect;
    const letters = [...new Set(openers.join(''))];
    const bytes = letters.map((letter): Range => [letter.charCodeAt(0), letter.charCodeAt(0) + 1]);
    const otherByte = terms.set(complement(bytes, [0, BYTES]));
    const openerToken = this.#tokens((spelling) => openers.includes(spelling));
    const otherToken = this.#tokens((spelling) => !openers.includes(spelling));
    const free = terms.repeat(terms.or([terms.set([[0, BYTES]]), otherToken]), 0);
    return terms.machine('', (held, go) => {
      const then = (text: string): Term => {
        const rest = text.slice(startOfOpener(this.#dialect, text));
        if (openers.includes(rest)) return calls;
        return rest === '' && this.#dialect.call === 'bare' ? free : go(rest);
      };
      return terms.or([
        EMPTY,
        terms.pair(openerToken, calls),
        terms.pair(otherToken, go(held)),
        terms.pair(otherByte, then('')),
        ...letters.map((letter) => terms.pair(literal(terms, letter), then(held + letter))),
      ]);
    });
  }
}
