// One way to conform to a schema: its keywords with no choice left among them.

import type { Term } from '../language/terms.js';
import type { Claim } from './claims.js';

/** A bit for each type. A number is an integer or a fraction. */
export const TYPES = {
  null: 1,
  boolean: 2,
  integer: 4,
  fraction: 8,
  number: 12,
  string: 16,
  array: 32,
  object: 64,
} as const;
export const ANY_TYPE = 127;

/** A keyword that cannot be made to hold, and the JSON pointer of its schema. */
export interface Refusal {
  readonly keyword: string;
  readonly path: string;
  readonly reason: string;
}

/** The least and the most, which are both allowed. */
export type Bounds = readonly [min: number, max: number];

/** Each field but the first four says something only of values of its own type. */
export interface Facet {
  readonly types: number;
  /** The only values, by their `canonical` texts. */
  readonly values: ReadonlyMap<string, unknown> | undefined;
  readonly excluded: readonly unknown[];
  /** With this, the facet has every value that it should and others too, so it is never written. */
  readonly refusal: Refusal | undefined;

  readonly range: Bounds;
  readonly multiples: readonly number[];

  readonly length: Bounds;
  /** Languages of code points. */
  readonly patterns: readonly Term[];

  readonly itemCount: Bounds;
  /** What holds of the items from `from` up to `to`. */
  readonly items: readonly { readonly from: number; readonly to: number; readonly claim: Claim }[];
  /** How many of the items from `from` on meet a claim. */
  readonly contains: readonly Tally[];
  /** The path of the schema that wants no two items equal. */
  readonly unique: string | undefined;

  readonly propertyCount: Bounds;
  /** The path of a schema that bounds that count. */
  readonly path: string;
  readonly required: readonly string[];
  readonly properties: readonly ReadonlyMap<string, Claim>[];
  /** What holds of the properties whose names are in a language. */
  readonly others: readonly { readonly names: Term; readonly claim: Claim }[];
  readonly names: readonly Claim[];
  /** Whether a schema lists its properties, and whether one asks for more than it lists. */
  readonly isListed: boolean;
  readonly isOpen: boolean;
}

export interface Tally {
  readonly from: number;
  readonly claim: Claim;
  readonly count: Bounds;
}

export const UNBOUNDED = Number.POSITIVE_INFINITY;

export const ANYTHING: Facet = {
  types: ANY_TYPE,
  values: undefined,
  excluded: [],
  refusal: undefined,
  range: [-UNBOUNDED, UNBOUNDED],
  multiples: [],
  length: [0, UNBOUNDED],
  patterns: [],
  itemCount: [0, UNBOUNDED],
  items: [],
  contains: [],
  unique: undefined,
  propertyCount: [0, UNBOUNDED],
  path: '',
  required: [],
  properties: [],
  others: [],
  names: [],
  isListed: false,
  isOpen: false,
};

/** What both ask, or nothing where it is plain that no value can do that. */
export function meet(a: Facet, b: Facet): Facet | undefined {
  const values = commonValues(a.values, b.values);
  if ((a.types & b.types) === 0 || values?.size === 0) return undefined;
  return {
    types: a.types & b.types,
    values,
    excluded: both(a.excluded, b.excluded),
    refusal: a.refusal ?? b.refusal,
    range: overlap(a.range, b.range),
    multiples: both(a.multiples, b.multiples),
    length: overlap(a.length, b.length),
    patterns: both(a.patterns, b.patterns),
    itemCount: overlap(a.itemCount, b.itemCount),
    items: both(a.items, b.items),
    contains: both(a.contains, b.contains),
    unique: a.unique ?? b.unique,
    propertyCount: overlap(a.propertyCount, b.propertyCount),
    path: a.path || b.path,
    required: both(a.required, b.required),
    properties: both(a.properties, b.properties),
    others: both(a.others, b.others),
    names: both(a.names, b.names),
    isListed: a.isListed || b.isListed,
    isOpen: a.isOpen || b.isOpen,
  };
}

/** About how much work it is to meet a facet with another. */
export function sizeOf(facet: Facet): number {
  const lists = Object.values(facet).filter(Array.isArray);
  return lists.reduce((size, { length }) => size + length, 32 + (facet.values?.size ?? 0));
}

function both<T>(a: readonly T[], b: readonly T[]): readonly T[] {
  if (a.length === 0) return b;
  return b.length === 0 ? a : [...new Set([...a, ...b])];
}

function overlap(a: Bounds, b: Bounds): Bounds {
  return [Math.max(a[0], b[0]), Math.min(a[1], b[1])];
}

function commonValues(a: Facet['values'], b: Facet['values']): Facet['values'] {
  return a && b ? new Map([...a].filter(([text]) => b.has(text))) : (a ?? b);
}

export function isWithin(value: number, [min, max]: Bounds): boolean {
  return min <= value && value <= max;
}

export function typeOf(value: unknown): number {
  if (value === null) return TYPES.null;
  if (Array.isArray(value)) return TYPES.array;
  if (typeof value === 'number') return Number.isInteger(value) ? TYPES.integer : TYPES.fraction;
  return TYPES[typeof value as 'boolean' | 'string' | 'object'];
}

/** A text that two values of JSON share just if they are equal. */
export function canonical(value: unknown): string {
  return JSON.stringify(value, (_, part) =>
    typeOf(part) === TYPES.object
      ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
      : part,
  );
}

export function claimsOfItem({ items }: Facet, index: number): Claim[] {
  return items.filter(({ from, to }) => from <= index && index < to).map(({ claim }) => claim);
}

/** Those that name it. `others` may have more. */
export function listedClaims({ properties }: Facet, name: string): Claim[] {
  return properties.flatMap((listed) => listed.get(name) ?? []);
}
