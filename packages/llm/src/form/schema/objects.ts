// The spellings of the objects that have a facet: the listed properties in their order, then any others.

import { NOTHING, type Term } from '../language/terms.js';
import { claimsOfProperty, meets } from './admits.js';
import type { Claim } from './claims.js';
import { type Facet, UNBOUNDED } from './facet.js';
import type { Writer } from './writer.js';

/** The next listed property, and how many have been written. */
type State = readonly [index: number, count: number];

export function objects(writer: Writer, facet: Facet): Term {
  const { terms, syntax } = writer;
  const [min, max] = facet.propertyCount;
  const required = new Set(facet.required);
  const names = [
    ...new Set([...facet.properties.flatMap((listed) => [...listed.keys()]), ...required]),
  ];
  const members = names.map((name) => listedMember(writer, facet, name));
  const wantsOthers = facet.isOpen || !facet.isListed || min > required.size;
  const other = wantsOthers ? otherMembers(writer, facet, names) : NOTHING;
  // Past this, one count is as good as another.
  const enough = max < UNBOUNDED ? max : Math.max(min, 1);
  const inside = terms.machine<State>([0, 0], ([index, count], go) => {
    const name = names[index];
    if (name === undefined) return ending(writer, facet, other, count);
    const rest = count < max ? go([index + 1, Math.min(count + 1, enough)]) : NOTHING;
    const written = syntax.item(count, members[index] as Term, rest);
    return required.has(name) ? written : terms.or([written, go([index + 1, count])]);
  });
  return syntax.enclosed('{}', inside);
}

function listedMember(writer: Writer, facet: Facet, name: string): Term {
  const { terms, syntax } = writer;
  if (!meets(terms, facet.names, name)) return NOTHING;
  return syntax.member(syntax.value(name), writer.value(claimsOfProperty(terms, facet, name)));
}

/** What follows the listed properties. Two others may have the same name, so they count as one. */
function ending(writer: Writer, facet: Facet, other: Term, count: number): Term {
  const { syntax } = writer;
  const [min, max] = facet.propertyCount;
  if (count + 1 < min) {
    if (other === NOTHING || min > max) return NOTHING;
    const reason = 'the names of properties that are not listed cannot be kept apart';
    return writer.refuse({ keyword: 'minProperties', path: facet.path, reason });
  }
  return syntax.items(count, other, [count < min ? 1 : 0, max - count]);
}

/** One way for each group of patterns that a name can match together. */
function otherMembers(writer: Writer, facet: Facet, listed: readonly string[]): Term {
  const { terms, syntax } = writer;
  const allowed = writer.claims.all(facet.names).facets.map((name) => writer.strings(name));
  const split = (at: number, languages: readonly Term[], claims: readonly Claim[]): Term => {
    const name = syntax.string([0, UNBOUNDED], languages);
    if (name === NOTHING) return NOTHING;
    const other = facet.others[at];
    if (!other)
      return claims.length === 0 && facet.isOpen
        ? NOTHING
        : syntax.member(name, writer.value(claims));
    return terms.or([
      other.claim === writer.claims.never
        ? NOTHING
        : split(at + 1, [...languages, other.names], [...claims, other.claim]),
      split(at + 1, [...languages, terms.not(other.names)], claims),
    ]);
  };
  return split(0, [terms.or(allowed), terms.not(writer.words(listed))], []);
}
