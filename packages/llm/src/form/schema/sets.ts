// The spellings of arrays that have no item twice.

import { NOTHING, type Term } from '../language/terms.js';
import { admits } from './admits.js';
import { canonical, claimsOfItem, type Facet, TYPES, UNBOUNDED } from './facet.js';
import type { Writer } from './writer.js';

/** The most integers that are taken as a list of values. */
const MAX_INTEGERS = 1024;

export function sets(writer: Writer, facet: Facet, path: string): Term {
  const isPlain =
    facet.contains.length === 0 &&
    facet.items.every(({ from, to }) => from === 0 && to === UNBOUNDED);
  const { facets } = writer.claims.all(claimsOfItem(facet, 0));
  const lists = facets.map((item) => valuesOf(writer, item));
  if (!isPlain || lists.includes(undefined)) {
    const reason = 'its items are not all from one list of values';
    return writer.refuse({ keyword: 'uniqueItems', path, reason });
  }
  const distinct = new Map(lists.flat().map((value) => [canonical(value), value]));
  const items = [...distinct.values()].map((value) => writer.syntax.value(value));
  const [min, max] = facet.itemCount;
  if (min > Math.min(max, items.length)) return NOTHING;
  return writer.syntax.enclosed('[]', remaining(writer, facet, items, 0));
}

function remaining(writer: Writer, facet: Facet, items: readonly Term[], count: number): Term {
  const { terms, syntax } = writer;
  const [min, max] = facet.itemCount;
  const steps = (count < max ? items : []).map((item, at) => {
    const rest = terms.lazy(() => remaining(writer, facet, items.toSpliced(at, 1), count + 1));
    return syntax.item(count, item, rest);
  });
  return terms.or([count >= min ? syntax.items(count, NOTHING, [0, 0]) : NOTHING, ...steps]);
}

/** All the values that have a facet, if they are few. */
function valuesOf(writer: Writer, facet: Facet): unknown[] | undefined {
  if (facet.refusal) return undefined;
  if (facet.values) return writer.listed(facet);
  if (facet.types & ~(TYPES.null | TYPES.boolean | TYPES.integer)) return undefined;
  const first = Math.ceil(facet.range[0]);
  const length = facet.types & TYPES.integer ? facet.range[1] - first + 1 : 0;
  if (length > MAX_INTEGERS) return undefined;
  const integers = Array.from({ length }, (_, at) => first + at);
  return [null, true, false, ...integers].filter((value) => admits(writer.terms, facet, value));
}
