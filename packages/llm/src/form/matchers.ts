// Compiles forms and keeps each reply's place in one. A generator runs this in a thread.

import { TensorportError } from '@tensorport/core';
import { LRUCache } from 'lru-cache';
import type { Vocabulary } from '../text/tokenizer.js';
import { readGbnf } from './gbnf.js';
import { edgesOf, isNullable } from './language/edges.js';
import { BUDGET, complement, EMPTY, NOTHING, type Term, Terms } from './language/terms.js';
import { Automaton } from './masks/automaton.js';
import { Lexicon } from './masks/lexicon.js';
import { ANY_TYPE } from './schema/facet.js';
import { writeSchema } from './schema/writer.js';
import { writeCalls } from './tools/grammar.js';

export interface MatchersData {
  readonly vocabulary: Vocabulary;
  /** How many logits the model has. */
  readonly size: number;
}

export interface Source {
  readonly kind: 'grammar' | 'jsonSchema' | 'tools';
  /** GBNF, or the JSON of a schema or of a `CallsRequest`. */
  readonly text: string;
  /** Whether a first space is no part of the reply's text. */
  readonly dropsSpace: boolean;
}

const SUBJECTS = { grammar: 'the grammar', jsonSchema: 'the schema', tools: "the tools' grammar" };
const SPACE = 0x20;
/** The most grammars that are kept, and the most terms of them all. */
const KEPT_GRAMMARS = 8;
const KEPT_TERMS = 500_000;
/** The most terms that replies may add to a grammar. */
const MAX_TERMS = 1_500_000;
/** The work that each token adds to what its reply may do, up to a whole budget. */
const WORK_OF_A_TOKEN = BUDGET / 64;

interface Matcher {
  readonly source: Source;
  readonly key: string;
  readonly automaton: Automaton;
  state: Term;
  /** The work that it may still do. So no reply slows the others for long. */
  credit: number;
}

export class Matchers {
  readonly #lexicon: Lexicon;
  readonly #matchers = new Map<number, Matcher>();
  readonly #compiled = new LRUCache<string, Automaton>({
    max: KEPT_GRAMMARS,
    maxSize: KEPT_TERMS,
    sizeCalculation: ({ size }) => size,
  });

  constructor({ vocabulary, size }: MatchersData) {
    this.#lexicon = new Lexicon(vocabulary, size);
  }

  open(id: number, source: Source): void {
    const key = `${source.kind} ${source.dropsSpace} ${source.text}`;
    const automaton = this.#compiled.get(key) ?? guarded(source, () => this.#compile(source));
    this.#compiled.set(key, automaton);
    this.#matchers.set(id, { source, key, automaton, state: automaton.start, credit: BUDGET });
  }

  /** Takes a reply's new tokens, and gives its next mask. Nothing if the reply is not open here. */
  next(id: number, tokens: readonly number[]): Uint32Array | undefined {
    const matcher = this.#matchers.get(id);
    if (!matcher) return undefined;
    const { source, automaton } = matcher;
    automaton.terms.renew(Math.min(matcher.credit, BUDGET) + tokens.length * WORK_OF_A_TOKEN);
    const mask = guarded(source, () => {
      for (const token of tokens) matcher.state = automaton.advance(matcher.state, token);
      return automaton.mask(matcher.state);
    });
    matcher.credit = automaton.terms.unspent;
    if (automaton.size > KEPT_TERMS) this.#compiled.delete(matcher.key);
    if (automaton.size > MAX_TERMS) throw tooDeep(source);
    if (mask.some((word) => word !== 0)) return mask;
    const detail = `no token of the model can go on with ${SUBJECTS[source.kind]}.`;
    throw new TensorportError('UNSUPPORTED', detail);
  }

  close(id: number): void {
    const { key = '', automaton } = this.#matchers.get(id) ?? {};
    this.#matchers.delete(id);
    // It has grown, and the cache measures only what is new to it.
    if (this.#compiled.peek(key) === automaton && this.#compiled.delete(key))
      this.#compiled.set(key, automaton);
  }

  #compile(source: Source): Automaton {
    const terms = new Terms(SUBJECTS[source.kind]);
    const root = this.#root(terms, source);
    return new Automaton(terms, source.dropsSpace ? afterSpace(terms, root) : root, this.#lexicon);
  }

  #root(terms: Terms, { kind, text }: Source): Term {
    if (kind === 'grammar') return readGbnf(terms, text, (name) => this.#findToken(terms, name));
    if (kind === 'tools')
      return writeCalls(terms, JSON.parse(text), this.#lexicon.vocabulary.specials);
    return writeSchema(terms, JSON.parse(text), SUBJECTS[kind], ANY_TYPE);
  }

  #findToken(terms: Terms, name: number | string): number | undefined {
    if (typeof name === 'string') terms.spend(this.#lexicon.count / 4);
    return this.#lexicon.find(name);
  }
}

/** The texts that are in `root` once a first space is dropped. */
function afterSpace(terms: Terms, root: Term): Term {
  const others = edgesOf(terms, root).map(({ from, to, target }) =>
    terms.pair(terms.set(complement([[SPACE, SPACE + 1]], [from, to])), target),
  );
  return terms.or([
    terms.pair(terms.symbol(SPACE), root),
    isNullable(root) ? EMPTY : NOTHING,
    ...others,
  ]);
}

/** Terms and schemas are followed by recursion, which the stack bounds. */
function guarded<T>(source: Source, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof RangeError ? tooDeep(source) : error;
  }
}

function tooDeep({ kind }: Source): TensorportError {
  const detail = `${SUBJECTS[kind]}, or the reply that follows it, is too deep or too long.`;
  return new TensorportError('LIMIT_EXCEEDED', detail);
}
