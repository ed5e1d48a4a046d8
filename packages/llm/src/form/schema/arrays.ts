// The spellings of the arrays that have a facet.

import { NOTHING, type Term } from '../language/terms.js';
import { claimsOfItem, type Facet, type Tally, UNBOUNDED } from './facet.js';
import { sets } from './sets.js';
import type { Writer } from './writer.js';

/** How many items have been written, and how many of them count for each tally. */
type State = readonly [index: number, found: readonly number[]];

export function arrays(writer: Writer, facet: Facet): Term {
  const { terms, syntax } = writer;
  const { itemCount, contains } = facet;
  const [min, max] = itemCount;
  if (facet.unique !== undefined && max > 1) return sets(writer, facet, facet.unique);
  // From here on, the same holds of each item.
  const alike = [...facet.items, ...contains].reduce(
    (most, part) => Math.max(most, 'to' in part && part.to < UNBOUNDED ? part.to : part.from),
    0,
  );
  const enough = max < UNBOUNDED ? max : Math.max(alike, min, 1);
  const inside = terms.machine<State>([0, contains.map(() => 0)], ([index, found], go) => {
    terms.spend(facet.items.length);
    const claims = claimsOfItem(facet, index);
    const isMet = contains.every(({ count }, at) => (found[at] as number) >= count[0]);
    if (index >= alike && isMet && contains.every(({ count }) => count[1] === UNBOUNDED)) {
      return syntax.items(index, writer.value(claims), [Math.max(min - index, 0), max - index]);
    }
    const ways = index < max ? tallied(writer, contains, index, found) : [];
    const steps = ways.map((way) => {
      const rest = go([Math.min(index + 1, enough), way.found]);
      return syntax.item(index, writer.value([...claims, ...way.claims]), rest);
    });
    return terms.or([
      isMet && index >= min ? syntax.items(index, NOTHING, [0, 0]) : NOTHING,
      ...steps,
    ]);
  });
  return min > max ? NOTHING : syntax.enclosed('[]', inside);
}

interface Way {
  readonly claims: readonly Tally['claim'][];
  readonly found: readonly number[];
}

/** The ways for one item to count, or not, for each tally. */
function tallied(
  writer: Writer,
  tallies: readonly Tally[],
  index: number,
  found: readonly number[],
): Way[] {
  let ways: Way[] = [{ claims: [], found }];
  for (const [at, { from, claim, count }] of tallies.entries()) {
    const [sofar, isCapped] = [found[at] as number, count[1] < UNBOUNDED];
    if (index < from) continue;
    writer.terms.spend(ways.length * tallies.length);
    ways = ways.flatMap((way) => [
      isCapped ? { ...way, claims: [...way.claims, claim.opposite] } : way,
      ...(sofar < count[isCapped ? 1 : 0]
        ? [{ claims: [...way.claims, claim], found: way.found.with(at, sofar + 1) }]
        : []),
    ]);
  }
  return ways;
}
