// The claims of the keywords for types, values, numbers and strings.

import type { Claim } from './claims.js';
import { adjacent } from './decimal.js';
import type { Site } from './document.js';
import { ANY_TYPE, canonical, TYPES, typeOf, UNBOUNDED } from './facet.js';
import { patternOfFormat } from './formats.js';

/** The formats of numbers that OpenAPI has. */
const INTEGER_BITS = new Map([
  ['int32', 32],
  ['int64', 64],
]);

export function* valueClaims(site: Site): Iterable<Claim> {
  const { type, nullable, enum: values, const: value } = site.keywords;
  if (type) {
    const types = [type]
      .flat()
      .reduce((bits, name) => bits | TYPES[name], nullable ? TYPES.null : 0);
    yield site.claims.facet({ types }, () => [{ types: ANY_TYPE & ~types }]);
  }
  if (values) yield oneOfValues(site, 'enum', values);
  if (value !== undefined) yield oneOfValues(site, 'const', [value]);
}

function oneOfValues({ claims, path }: Site, keyword: string, list: readonly unknown[]): Claim {
  const values = new Map(list.map((value) => [canonical(value), value]));
  const types = list.reduce<number>((bits, value) => bits | typeOf(value), 0);
  const containers = types & (TYPES.array | TYPES.object);
  const refusal = { keyword, path, reason: 'an array or an object cannot be ruled out' };
  return claims.facet({ types, values }, () => [
    { types: ANY_TYPE & ~containers, excluded: list },
    { types: containers, refusal },
  ]);
}

export function* numberClaims(site: Site): Iterable<Claim> {
  const { claims, path, keywords } = site;
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf, format } = keywords;
  const min = Math.max(...limits(minimum, exclusiveMinimum, 1));
  const max = Math.min(...limits(maximum, exclusiveMaximum, -1));
  if (min > -UNBOUNDED || max < UNBOUNDED) yield inRange(site, min, max);
  if (multipleOf) {
    const refusal = { keyword: 'multipleOf', path, reason: 'it cannot be negated' };
    yield claims.facet({ multiples: [multipleOf] }, () => [{ types: TYPES.number, refusal }]);
  }
  const bits = INTEGER_BITS.get(format ?? '');
  if (bits) {
    yield inRange(site, -(2 ** (bits - 1)), adjacent(2 ** (bits - 1), -1));
    yield claims.facet({ types: ANY_TYPE & ~TYPES.fraction }, () => [{ types: TYPES.fraction }]);
  }
}

/** The bounds of one side, as numbers that are allowed. In draft 4, `exclusive` is a flag on `bound`. */
function limits(
  bound: number | undefined,
  exclusive: number | boolean | undefined,
  inward: 1 | -1,
): number[] {
  return [
    ...(bound === undefined ? [] : [exclusive === true ? adjacent(bound, inward) : bound]),
    ...(typeof exclusive === 'number' ? [adjacent(exclusive, inward)] : []),
  ];
}

function inRange({ claims }: Site, min: number, max: number): Claim {
  return claims.facet({ range: [min, max] }, () => [
    { types: min > -UNBOUNDED ? TYPES.number : 0, range: [-UNBOUNDED, adjacent(min, -1)] },
    { types: max < UNBOUNDED ? TYPES.number : 0, range: [adjacent(max, 1), UNBOUNDED] },
  ]);
}

export function* stringClaims(site: Site): Iterable<Claim> {
  const { claims, terms, path, keywords } = site;
  yield* countClaims(site, 'length', keywords.minLength, keywords.maxLength);
  if (keywords.pattern !== undefined) {
    const pattern = site.pattern('pattern', keywords.pattern);
    const opposite = { types: TYPES.string, patterns: [terms.not(pattern)] };
    yield claims.facet({ patterns: [pattern] }, () => [opposite]);
  }
  const source = patternOfFormat(keywords.format ?? '');
  if (source) {
    const refusal = { keyword: 'format', path, reason: 'it cannot be negated' };
    const patterns = [site.pattern('format', source)];
    yield claims.facet({ patterns }, () => [{ types: TYPES.string, refusal }]);
  }
}

const COUNTED = { length: TYPES.string, itemCount: TYPES.array, propertyCount: TYPES.object };

/** The claim of a pair of keywords such as `minItems` and `maxItems`, if it says anything. */
export function* countClaims(
  { claims, path }: Site,
  field: keyof typeof COUNTED,
  min = 0,
  max: number = UNBOUNDED,
): Iterable<Claim> {
  if (min === 0 && max === UNBOUNDED) return;
  const where = field === 'propertyCount' ? { path } : {};
  yield claims.facet({ [field]: [min, max], ...where }, () => [
    { types: min > 0 ? COUNTED[field] : 0, [field]: [0, min - 1] },
    { types: max < UNBOUNDED ? COUNTED[field] : 0, [field]: [max + 1, UNBOUNDED], ...where },
  ]);
}
