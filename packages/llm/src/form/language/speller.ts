// Brings a language that has intersections and complements into a grammar.

import { edgesOf, isNullable } from './edges.js';
import { type Edge, EMPTY, NOTHING, type Range, type Term, type Terms } from './terms.js';

/** Spells languages that have no rules, state by state as replies come to them, with no dead end. */
export class Speller {
  readonly #terms: Terms;
  readonly #write: (ranges: Range[]) => Term;
  readonly #spelled = new Map<Term, Term>();
  /** For a state that has a text but not the empty one, an edge that leads to its end. */
  readonly #ways = new Map<Term, Edge>();
  readonly #barren = new Set<Term>();

  /** `write` gives what stands for one symbol of some ranges. */
  constructor(terms: Terms, write: (ranges: Range[]) => Term) {
    this.#terms = terms;
    this.#write = write;
  }

  spell(language: Term): Term {
    let spelled = this.#spelled.get(language);
    if (!spelled) {
      spelled = this.#hasText(language) ? this.#terms.lazy(() => this.#step(language)) : NOTHING;
      this.#spelled.set(language, spelled);
    }
    return spelled;
  }

  /** A short text of the language, if it has any. */
  someText(language: Term): number[] | undefined {
    if (!this.#hasText(language)) return undefined;
    const text: number[] = [];
    for (let way = this.#ways.get(language); way; way = this.#ways.get(way.target))
      text.push(way.from);
    return text;
  }

  #step(language: Term): Term {
    const ways = new Map<Term, Range[]>();
    for (const { from, to, target } of edgesOf(this.#terms, language)) {
      if (!ways.get(target)?.push([from, to])) ways.set(target, [[from, to]]);
    }
    const steps = Array.from(ways, ([target, ranges]) =>
      this.#terms.pair(this.#write(ranges), this.spell(target)),
    );
    return this.#terms.or(isNullable(language) ? [EMPTY, ...steps] : steps);
  }

  /** Searches by breadth for a shortest text, and remembers what that shows of other states. */
  #hasText(language: Term): boolean {
    const cameFrom = new Map<Term, readonly [Term, Edge] | undefined>([[language, undefined]]);
    for (const state of cameFrom.keys()) {
      if (this.#barren.has(state)) continue;
      if (this.#ways.has(state) || isNullable(state)) {
        for (let step = cameFrom.get(state); step; step = cameFrom.get(step[0]))
          this.#ways.set(...step);
        return true;
      }
      const edges = edgesOf(this.#terms, state);
      this.#terms.spend(edges.length);
      for (const edge of edges)
        if (!cameFrom.has(edge.target)) cameFrom.set(edge.target, [state, edge]);
    }
    for (const state of cameFrom.keys()) this.#barren.add(state);
    return false;
  }
}
