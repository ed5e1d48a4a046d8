// The claims of the keywords that apply other schemas to the same value.

import type { Claim } from './claims.js';
import type { Site } from './document.js';
import { ANY_TYPE, TYPES } from './facet.js';
import { requiring } from './read-containers.js';

export function* logicClaims(site: Site): Iterable<Claim> {
  const { claims, keywords, claim } = site;
  for (const keyword of ['$dynamicRef', '$recursiveRef'] as const) {
    if (keywords[keyword] !== undefined) site.refuse(keyword, 'only "$ref" is followed');
  }
  if (keywords.$ref !== undefined) yield site.follow(keywords.$ref);
  if (keywords.allOf) yield* keywords.allOf.map(claim);
  if (keywords.anyOf) yield claims.any(keywords.anyOf.map(claim));
  if (keywords.oneOf) yield claims.exactlyOne(keywords.oneOf.map(claim), site.path);
  if (keywords.not !== undefined) yield claim(keywords.not).opposite;
  if (keywords.if !== undefined) {
    yield conditional(
      site,
      claim(keywords.if),
      claim(keywords.then ?? true),
      claim(keywords.else ?? true),
    );
  }
  for (const named of [
    keywords.dependencies,
    keywords.dependentRequired,
    keywords.dependentSchemas,
  ]) {
    for (const [name, needs] of Object.entries(named ?? {})) {
      const consequence = Array.isArray(needs) ? requiring(site, needs) : claim(needs);
      yield conditional(site, having(site, name), consequence, claims.always);
    }
  }
}

function conditional({ claims }: Site, condition: Claim, ifSo: Claim, ifNot: Claim): Claim {
  return claims.any([claims.all([condition, ifSo]), claims.all([condition.opposite, ifNot])]);
}

function having(site: Site, name: string): Claim {
  const isObject = site.claims.facet({ types: TYPES.object }, () => [
    { types: ANY_TYPE & ~TYPES.object },
  ]);
  return site.claims.all([isObject, requiring(site, [name])]);
}
