// Judges a value that a schema itself lists, by the schema's other keywords.

import { has } from '../language/edges.js';
import { codePointsOf } from '../language/symbols.js';
import type { Terms } from '../language/terms.js';
import type { Claim } from './claims.js';
import { isMultiple } from './decimal.js';
import { canonical, claimsOfItem, type Facet, isWithin, listedClaims, typeOf } from './facet.js';
import { isRecord } from './keywords.js';

/** True only if the value is sure to meet them all. */
export function meets(terms: Terms, claims: readonly Claim[], value: unknown): boolean {
  return claims.every(({ facets }) => facets.some((facet) => admits(terms, facet, value)));
}

export function admits(terms: Terms, facet: Facet, value: unknown): boolean {
  if (facet.refusal || !(facet.types & typeOf(value))) return false;
  const text = canonical(value);
  terms.spend(text.length + facet.excluded.length);
  if (facet.values?.has(text) === false || facet.excluded.includes(value)) return false;
  if (typeof value === 'number') {
    return (
      isWithin(value, facet.range) && facet.multiples.every((factor) => isMultiple(value, factor))
    );
  }
  if (typeof value === 'string') {
    const points = codePointsOf(value);
    return (
      isWithin(points.length, facet.length) &&
      facet.patterns.every((pattern) => has(terms, pattern, points))
    );
  }
  if (Array.isArray(value)) return admitsArray(terms, facet, value);
  return !isRecord(value) || admitsObject(terms, facet, value);
}

function admitsArray(terms: Terms, facet: Facet, items: readonly unknown[]): boolean {
  const hasTallies = facet.contains.every(({ from, claim, count: [min, max] }) => {
    const counted = items.slice(from);
    const sure = counted.filter((item) => meets(terms, [claim], item));
    const possible = counted.filter((item) => !meets(terms, [claim.opposite], item));
    return min <= sure.length && possible.length <= max;
  });
  return (
    hasTallies &&
    isWithin(items.length, facet.itemCount) &&
    (facet.unique === undefined || new Set(items.map(canonical)).size === items.length) &&
    items.every((item, index) => meets(terms, claimsOfItem(facet, index), item))
  );
}

function admitsObject(terms: Terms, facet: Facet, value: Record<string, unknown>): boolean {
  const entries = Object.entries(value);
  return (
    isWithin(entries.length, facet.propertyCount) &&
    facet.required.every((name) => Object.hasOwn(value, name)) &&
    entries.every(
      ([name, part]) =>
        meets(terms, facet.names, name) && meets(terms, claimsOfProperty(terms, facet, name), part),
    )
  );
}

export function claimsOfProperty(terms: Terms, facet: Facet, name: string): Claim[] {
  const points = codePointsOf(name);
  terms.spend(facet.properties.length + facet.others.length * points.length);
  const others = facet.others.filter(({ names }) => has(terms, names, points));
  return [...listedClaims(facet, name), ...others.map(({ claim }) => claim)];
}
