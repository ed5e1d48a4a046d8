// The spellings of arrays that have no item twice. What may follow an item depends on its text.

import { Speller } from '../language/speller.js';
import { literal } from '../language/symbols.js';
import { EMPTY, NOTHING, SYMBOLS, type Term, type Terms } from '../language/terms.js';
import { claimsOfItem, type Facet, TYPES, UNBOUNDED } from './facet.js';
import { readPattern } from './pattern.js';
import type { Writer } from './writer.js';

const CONTAINERS = TYPES.array | TYPES.object;

/** Spellings of scalars, of which no two are the same value. */
const ONE_SPELLING =
  /^("([^\\]|\\["\\bfnrt])*"|-?\d{1,15}|-?\d{1,7}\.\d{0,7}[1-9]|true|false|null)$/;

export function sets(writer: Writer, facet: Facet, path: string): Term {
  const { terms } = writer;
  const { facets } = writer.claims.all(claimsOfItem(facet, 0));
  const scalars = facets.map((item) => writer.facet({ ...item, types: item.types & ~CONTAINERS }));
  const item = terms.or(scalars);
  const isAlike = facet.items.every(({ from, to }) => from === 0 && to === UNBOUNDED);
  if (!isAlike || facet.contains.length > 0 || (item === NOTHING && facets.length > 0)) {
    const reason = 'only strings, numbers, booleans and nulls of one schema are kept apart';
    return writer.refuse({ keyword: 'uniqueItems', path, reason });
  }
  const isQuoted = facets.every(({ types }) => types === TYPES.string);
  const items = new Items(writer, facet, isQuoted);
  const language = terms.and([item, readPattern(terms, ONE_SPELLING.source)]);
  const [min, max] = facet.itemCount;
  if (min > max || !items.hasAtLeast(language, min)) return NOTHING;
  return writer.syntax.enclosed('[]', items.from(0, language));
}

class Items {
  readonly #writer: Writer;
  readonly #terms: Terms;
  readonly #facet: Facet;
  readonly #speller: Speller;
  /** What each item starts with. */
  readonly #opening: Term;

  constructor(writer: Writer, facet: Facet, isQuoted: boolean) {
    const { terms } = writer;
    this.#writer = writer;
    this.#terms = terms;
    this.#facet = facet;
    this.#speller = new Speller(terms, (ranges) => terms.set(ranges));
    this.#opening = isQuoted ? literal(terms, '"') : EMPTY;
  }

  hasAtLeast(language: Term, count: number): boolean {
    let rest = language;
    for (let found = 0; found < count; found++) {
      const text = this.#speller.someText(rest);
      if (!text) return false;
      rest = this.#without(rest, text);
    }
    return true;
  }

  /** What follows `count` items, where `unused` has the spellings that none of them has. */
  from(count: number, unused: Term): Term {
    const terms = this.#terms;
    const inside = count < this.#facet.itemCount[1] ? this.#speller.spell(unused) : NOTHING;
    if (inside === NOTHING) return this.#ending(count);
    const item = terms.capture({
      inside,
      text: [],
      follow: (text) => terms.lazy(() => this.from(count + 1, this.#without(unused, text))),
      glimpse: this.#glimpse(count + 1, unused),
    });
    return terms.or([this.#ending(count), this.#writer.syntax.item(count, item, EMPTY)]);
  }

  #ending(count: number): Term {
    const isEnough = count >= this.#facet.itemCount[0];
    return isEnough ? this.#writer.syntax.items(count, NOTHING, [0, 0]) : NOTHING;
  }

  /** The token that ends an item may go on to the opening of the next, but no further. */
  #glimpse(count: number, unused: Term): Term {
    const hasRoom = count < this.#facet.itemCount[1] && this.hasAtLeast(unused, 2);
    const noSymbol = this.#terms.symbol(SYMBOLS - 1);
    const next = hasRoom ? this.#writer.syntax.item(count, this.#opening, noSymbol) : NOTHING;
    return this.#terms.or([this.#ending(count), next]);
  }

  #without(language: Term, text: readonly number[]): Term {
    return this.#terms.and([language, this.#terms.not(this.#terms.word(text))]);
  }
}
