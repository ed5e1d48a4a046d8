// The logic of schemas. A claim comes to a list of facets, and has an opposite.

import { TensorportError } from '@tensorport/core';
import type { Terms } from '../language/terms.js';
import { ANYTHING, type Facet, listedClaims, meet, type Refusal, sizeOf, TYPES } from './facet.js';

/** Of the ways for one branch of a `oneOf` to fail the others, so many are kept. */
const MAX_WAYS_TO_DIFFER = 8;

/** A claim needs its own facets. */
class Circular extends TensorportError {}

/** What a schema, or a part of one, says of a value. Nothing is worked out until it is asked for. */
export class Claim {
  readonly #findFacets: () => readonly Facet[];
  readonly #findOpposite: () => Claim;
  #facets: readonly Facet[] | undefined;
  #opposite: Claim | undefined;
  #isBusy = false;

  constructor(
    readonly id: number,
    findFacets: () => readonly Facet[],
    findOpposite: () => Claim,
  ) {
    this.#findFacets = findFacets;
    this.#findOpposite = findOpposite;
  }

  /** A value meets the claim if it has one of these. */
  get facets(): readonly Facet[] {
    if (this.#facets) return this.#facets;
    if (this.#isBusy) {
      const detail = 'the schema refers to itself with no property or item in between.';
      throw new Circular('INVALID_ARGUMENT', detail);
    }
    this.#isBusy = true;
    try {
      this.#facets = this.#findFacets();
      return this.#facets;
    } finally {
      this.#isBusy = false;
    }
  }

  get opposite(): Claim {
    if (!this.#opposite) {
      const found = new Claim(
        -this.id,
        () => this.#findOpposite().facets,
        () => this,
      );
      found.#opposite = this;
      this.#opposite = found;
    }
    return this.#opposite;
  }
}

/** Makes the claims of one grammar. */
export class Claims {
  readonly #terms: Terms;
  readonly #conjunctions = new Map<string, Claim>();
  #count = 0;
  readonly always: Claim;
  readonly never: Claim;

  constructor(terms: Terms) {
    this.#terms = terms;
    this.always = this.all([]);
    this.never = this.always.opposite;
  }

  /** One facet. A value that fails it has one of `opposites`. */
  facet(facet: Partial<Facet>, opposites: () => readonly Partial<Facet>[]): Claim {
    const whole = (part: Partial<Facet>): Facet[] =>
      part.types === 0 ? [] : [{ ...ANYTHING, ...part }];
    return this.#claim(
      () => whole(facet),
      () =>
        this.#claim(
          () => opposites().flatMap(whole),
          () => this.always,
        ),
    );
  }

  /** The claim that `find` gives once it is needed, so that it may contain this one. */
  later(find: () => Claim): Claim {
    let found: Claim | undefined;
    const claim = (): Claim => {
      found ??= find();
      return found;
    };
    return this.#claim(
      () => claim().facets,
      () => claim().opposite,
    );
  }

  /** The same claim for the same parts, which is what ends the writing of a recursive schema. */
  all(given: readonly Claim[]): Claim {
    const parts = [...new Set(given)];
    if (parts.length === 1) return parts[0] as Claim;
    const key = parts
      .map(({ id }) => id)
      .sort()
      .join();
    const claim =
      this.#conjunctions.get(key) ??
      this.#claim(
        () =>
          parts.reduce<readonly Facet[]>(
            (met, { facets }) => this.#product(met, facets),
            [ANYTHING],
          ),
        () => this.any(parts.map(({ opposite }) => opposite)),
      );
    this.#conjunctions.set(key, claim);
    return claim;
  }

  any(parts: readonly Claim[]): Claim {
    const facets = (): Facet[] => {
      const found = parts.flatMap((part) => part.facets);
      this.#terms.spend(found.length);
      return [...new Set(found)];
    };
    return this.#claim(facets, () => this.all(parts.map(({ opposite }) => opposite)));
  }

  exactlyOne(parts: readonly Claim[], path: string): Claim {
    const refusal = { keyword: 'oneOf', path, reason: 'its branches are too much alike' };
    const alone = (part: Claim, at: number): Facet[] =>
      part.facets.flatMap((facet) => this.#without(facet, parts.toSpliced(at, 1), refusal));
    const pairs = (): Claim[] =>
      parts.map((part, at) => this.all([part, this.any(parts.slice(0, at))]));
    return this.#claim(
      () => parts.flatMap(alone),
      () => this.any([this.any(parts).opposite, ...pairs()]),
    );
  }

  #claim(facets: () => readonly Facet[], opposite: () => Claim): Claim {
    this.#terms.spend(16);
    return new Claim(++this.#count, facets, opposite);
  }

  #product(left: readonly Facet[], right: readonly Facet[]): Facet[] {
    return left.flatMap((a) => right.flatMap((b) => this.#meet(a, b) ?? []));
  }

  #meet(a: Facet, b: Facet): Facet | undefined {
    this.#terms.spend(sizeOf(a) + sizeOf(b));
    const met = meet(a, b);
    const isForbidden = (name: string): boolean =>
      listedClaims(met as Facet, name).includes(this.never);
    return met?.types === TYPES.object && met.required.some(isForbidden) ? undefined : met;
  }

  /** Ways to have `facet` and meet none of `others`. */
  #without(facet: Facet, others: readonly Claim[], refusal: Refusal): Facet[] {
    let ways = [facet];
    let isNarrowed = false;
    for (const other of others) {
      if (other.facets.every((theirs) => this.#areApart(facet, theirs))) continue;
      const found = this.#product(ways, other.opposite.facets);
      ways = found.slice(0, MAX_WAYS_TO_DIFFER);
      isNarrowed ||= found.length > ways.length;
    }
    return isNarrowed ? [...ways, { ...facet, refusal }] : ways;
  }

  /** True only if no value has both: their types or values differ, or those of a required property do. */
  #areApart(a: Facet, b: Facet): boolean {
    if (this.#shareNoValue(a, b)) return true;
    const differs = (name: string): boolean => this.#differIn(name, a, b);
    return (
      (a.types & b.types) === TYPES.object && (a.required.some(differs) || b.required.some(differs))
    );
  }

  #differIn(name: string, a: Facet, b: Facet): boolean {
    try {
      const ours = this.all(listedClaims(a, name)).facets;
      const theirs = this.all(listedClaims(b, name)).facets;
      return ours.every((one) => theirs.every((other) => this.#shareNoValue(one, other)));
    } catch (error) {
      // The property may hold the very union that is being worked out.
      if (error instanceof Circular) return false;
      throw error;
    }
  }

  #shareNoValue(a: Facet, b: Facet): boolean {
    this.#terms.spend(1 + (a.values?.size ?? 0));
    if ((a.types & b.types) === 0) return true;
    if (!a.values || !b.values) return false;
    return ![...a.values.keys()].some((text) => b.values?.has(text));
  }
}
