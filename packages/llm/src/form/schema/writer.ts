// Writes the grammar of texts that conform to a schema. It may leave out some, but has no other.

import { TensorportError } from '@tensorport/core';
import { prune } from '../language/prune.js';
import { codePointsOf } from '../language/symbols.js';
import { NOTHING, type Rule, type Term, type Terms } from '../language/terms.js';
import { admits } from './admits.js';
import { arrays } from './arrays.js';
import type { Claim, Claims } from './claims.js';
import { SchemaDocument } from './document.js';
import { type Facet, type Refusal, TYPES } from './facet.js';
import type { Schema } from './keywords.js';
import { numbers } from './numbers.js';
import { objects } from './objects.js';
import { Syntax } from './syntax.js';

/** The values of some types that conform to a schema, pruned. `subject` is what errors call it. */
export function writeSchema(terms: Terms, schema: Schema, subject: string, types: number): Term {
  const document = new SchemaDocument(terms, schema, subject);
  const writer = new Writer(terms, document.claims);
  const root = writer.value([document.root, document.claims.facet({ types }, () => [])]);
  const refusal = writer.finish();
  if (refusal) throw document.refusalError(refusal);
  if (!root.isDead) return root;
  const noun = types === TYPES.object ? 'object' : 'value';
  throw new TensorportError(
    'INVALID_ARGUMENT',
    `no ${noun} can be written that conforms to ${subject}.`,
    {
      fix: 'Look for keywords that contradict each other, and for a required property that holds itself.',
    },
  );
}

export class Writer {
  readonly syntax: Syntax;
  readonly #rules = new Map<Claim, Term & Rule>();
  /** For a rule, why some of its values are left out. */
  readonly #refusals = new Map<Term, Refusal>();
  #current: Term = NOTHING;

  constructor(
    readonly terms: Terms,
    readonly claims: Claims,
  ) {
    this.syntax = new Syntax(terms);
  }

  /** The rule of the values that meet these claims. `finish` gives it its body. */
  value(claims: readonly Claim[]): Term {
    const claim = this.claims.all(claims);
    const rule = this.#rules.get(claim) ?? this.terms.rule();
    this.#rules.set(claim, rule);
    return rule;
  }

  /** Leaves out some values of the rule that is being written. */
  refuse(refusal: Refusal): Term {
    this.#refusals.set(this.#current, refusal);
    return NOTHING;
  }

  /** Writes and prunes the rules. Gives a refusal that leaves one of them with no value. */
  finish(): Refusal | undefined {
    for (const [{ facets }, rule] of this.#rules) {
      this.#current = rule;
      rule.body = this.terms.or(facets.map((facet) => this.facet(facet)));
    }
    prune(this.terms.or([...this.#rules.values()]));
    return [...this.#refusals].findLast(([rule]) => rule.isDead)?.[1];
  }

  /** Those of a facet's listed values that its other keywords allow. */
  #listed(facet: Facet): unknown[] {
    return [...(facet.values?.values() ?? [])].filter((value) => admits(this.terms, facet, value));
  }

  /** The strings that have a facet, as a language of code points. */
  strings(facet: Facet): Term {
    const { terms, syntax } = this;
    if (facet.refusal) return this.refuse(facet.refusal);
    if (!(facet.types & TYPES.string)) return NOTHING;
    if (facet.values) return this.words(this.#listed(facet));
    return terms.and([syntax.lengths(facet.length), ...this.#languages(facet)]);
  }

  /** The strings among some values, as a language of code points. */
  words(values: readonly unknown[]): Term {
    const strings = values.filter((value) => typeof value === 'string');
    return this.terms.or(strings.map((text) => this.terms.word(codePointsOf(text))));
  }

  #languages({ patterns, excluded }: Facet): readonly Term[] {
    const words = this.words(excluded);
    return words === NOTHING ? patterns : [...patterns, this.terms.not(words)];
  }

  /** The values that have a facet. Only arrays and objects have rules in them. */
  facet(facet: Facet): Term {
    const { terms, syntax } = this;
    if (facet.refusal) return this.refuse(facet.refusal);
    if (facet.values) return terms.or(this.#listed(facet).map((value) => syntax.value(value)));
    const constants = [null, true, false].filter((value) => admits(terms, facet, value));
    return terms.or([
      ...constants.map((value) => syntax.value(value)),
      facet.types & TYPES.number ? numbers(terms, facet) : NOTHING,
      facet.types & TYPES.string ? syntax.string(facet.length, this.#languages(facet)) : NOTHING,
      facet.types & TYPES.array ? arrays(this, facet) : NOTHING,
      facet.types & TYPES.object ? objects(this, facet) : NOTHING,
    ]);
  }
}
