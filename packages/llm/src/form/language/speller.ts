// Brings a language that has intersections and complements into a grammar.

import { edgesOf, isNullable } from './edges.js';
import { EMPTY, NOTHING, type Range, type Term, type Terms } from './terms.js';

/** Spells languages that have no rules, state by state as replies come to them, with no dead end. */
export class Speller {
  readonly #terms: Terms;
  readonly #write: (ranges: Range[]) => Term;
  readonly #spelled = new Map<Term, Term>();
  readonly #inhabited = new Map<Term, boolean>();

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
    const cameFrom = new Map<Term, Term | undefined>([[language, undefined]]);
    for (const state of cameFrom.keys()) {
      const isKnown = this.#inhabited.get(state);
      if (isKnown === false) continue;
      if (isKnown || isNullable(state)) {
        for (let on: Term | undefined = state; on; on = cameFrom.get(on)) {
          this.#inhabited.set(on, true);
        }
        return true;
      }
      const edges = edgesOf(this.#terms, state);
      this.#terms.spend(edges.length);
      for (const { target } of edges) if (!cameFrom.has(target)) cameFrom.set(target, state);
    }
    for (const state of cameFrom.keys()) this.#inhabited.set(state, false);
    return false;
  }
}
