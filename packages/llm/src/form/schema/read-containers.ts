// The claims of the keywords for arrays and objects.

import { codePointsOf } from '../language/symbols.js';
import type { Term } from '../language/terms.js';
import type { Claim } from './claims.js';
import type { Site } from './document.js';
import { type Facet, TYPES, UNBOUNDED } from './facet.js';
import type { Schema } from './keywords.js';
import { countClaims } from './read-scalars.js';

/** With one of these, which items or properties are evaluated depends on other schemas. */
const EVALUATING = [
  '$ref',
  'allOf',
  'anyOf',
  'oneOf',
  'if',
  'dependentSchemas',
  'dependencies',
  'contains',
] as const;

export function* arrayClaims(site: Site): Iterable<Claim> {
  const { claims, path, keywords } = site;
  const { items, prefixItems = [], additionalItems } = keywords;
  yield* countClaims(site, 'itemCount', keywords.minItems, keywords.maxItems);
  for (const tuple of [prefixItems, Array.isArray(items) ? items : []]) {
    yield* tuple.map((schema, index) => itemAt(site, index, site.claim(schema)));
  }
  const [first, rest] = Array.isArray(items) ? [items, additionalItems] : [prefixItems, items];
  const others = rest ?? unevaluated(site, 'unevaluatedItems');
  if (others !== undefined) yield itemsFrom(site, first.length, site.claim(others));
  if (keywords.contains !== undefined) yield containing(site, site.claim(keywords.contains));
  if (keywords.uniqueItems) {
    const refusal = { keyword: 'uniqueItems', path, reason: 'it cannot be negated' };
    yield claims.facet({ unique: path }, () => [{ types: TYPES.array, refusal }]);
  }
}

function itemAt({ claims }: Site, index: number, claim: Claim): Claim {
  const item = { from: index, to: index + 1, claim };
  return claims.facet({ items: [item] }, () => [
    {
      types: TYPES.array,
      itemCount: [index + 1, UNBOUNDED],
      items: [{ ...item, claim: claim.opposite }],
    },
  ]);
}

function itemsFrom({ claims }: Site, from: number, claim: Claim): Claim {
  return claims.facet({ items: [{ from, to: UNBOUNDED, claim }] }, () => [
    { types: TYPES.array, contains: [{ from, claim: claim.opposite, count: [1, UNBOUNDED] }] },
  ]);
}

function containing({ claims, keywords }: Site, claim: Claim): Claim {
  const { minContains = 1, maxContains = UNBOUNDED } = keywords;
  const tally = (min: number, max: number): Partial<Facet> => ({
    contains: [{ from: 0, claim, count: [min, max] }],
  });
  return claims.facet(tally(minContains, maxContains), () => [
    { types: minContains > 0 ? TYPES.array : 0, ...tally(0, minContains - 1) },
    { types: maxContains < UNBOUNDED ? TYPES.array : 0, ...tally(maxContains + 1, UNBOUNDED) },
  ]);
}

function unevaluated(
  site: Site,
  keyword: `unevaluated${'Items' | 'Properties'}`,
): Schema | undefined {
  const schema = site.keywords[keyword];
  const beside = EVALUATING.find((name) => site.keywords[name] !== undefined);
  if (schema === undefined || schema === true || !beside) return schema;
  return site.refuse(keyword, `it is beside "${beside}"`);
}

export function* objectClaims(site: Site): Iterable<Claim> {
  const { claims, terms, path, keywords } = site;
  const { required, properties, patternProperties = {}, propertyNames } = keywords;
  yield* countClaims(site, 'propertyCount', keywords.minProperties, keywords.maxProperties);
  if (required) yield requiring(site, required);
  if (properties) yield listing(site, properties);
  const patterns = Object.keys(patternProperties).map((source) =>
    site.pattern('patternProperties', source),
  );
  for (const [at, schema] of Object.values(patternProperties).entries()) {
    yield matching(site, 'patternProperties', patterns[at] as Term, schema);
  }
  const others = keywords.additionalProperties ?? unevaluated(site, 'unevaluatedProperties');
  if (others !== undefined) {
    const listed = Object.keys(properties ?? {}).map((name) => terms.word(codePointsOf(name)));
    const names = terms.not(terms.or([...listed, ...patterns]));
    yield matching(site, 'additionalProperties', names, others);
  }
  if (propertyNames !== undefined) {
    const refusal = { keyword: 'propertyNames', path, reason: 'it cannot be negated' };
    const names = [site.claim(propertyNames)];
    yield claims.facet({ names }, () => [{ types: TYPES.object, refusal }]);
  }
}

export function requiring({ claims }: Site, required: readonly string[]): Claim {
  return claims.facet({ required }, () =>
    required.map((name) => ({
      types: TYPES.object,
      properties: [new Map([[name, claims.never]])],
    })),
  );
}

function listing(site: Site, schemas: Readonly<Record<string, Schema>>): Claim {
  const listed = new Map(
    Object.entries(schemas).map(([name, schema]) => [name, site.claim(schema)]),
  );
  return site.claims.facet({ properties: [listed], isListed: true }, () =>
    Array.from(listed, ([name, claim]) => ({
      types: TYPES.object,
      required: [name],
      properties: [new Map([[name, claim.opposite]])],
    })),
  );
}

function matching(site: Site, keyword: string, names: Term, schema: Schema): Claim {
  const refusal = { keyword, path: site.path, reason: 'it cannot be negated' };
  const others = [{ names, claim: site.claim(schema) }];
  return site.claims.facet({ others, isOpen: schema !== false }, () => [
    { types: schema === true ? 0 : TYPES.object, refusal },
  ]);
}
