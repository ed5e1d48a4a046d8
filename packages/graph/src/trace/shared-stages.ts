import { isDeepStrictEqual } from 'node:util';
import type { Steps } from '@tensorport/core/backend';
import { areAlike } from '../ir/walk.js';
import type { Entry } from './front-end.js';
import { type Surroundings, type TraceBudget, TracedStage } from './stage.js';
import type { Target } from './target.js';

interface Shared {
  readonly entry: Entry;
  readonly stage: TracedStage;
  /** How many plans lead to it. */
  holders: number;
}

/** The stages of one route. Traces that end at the same place, with the same values, go on to the same one. */
export class SharedStages implements Surroundings {
  readonly #byPlace = new Map<string, Set<Shared>>();
  readonly #byStage = new Map<TracedStage, Shared>();

  constructor(
    readonly target: Target,
    readonly budget: TraceBudget,
  ) {}

  *hold(entry: Entry): Steps<TracedStage> {
    const { place } = entry.segment;
    const here = this.#byPlace.get(place) ?? new Set();
    this.#byPlace.set(place, here);
    for (const shared of here) {
      // It may be released while it is compared.
      if (!(yield* isSameEntry(shared.entry, entry)) || !here.has(shared)) continue;
      shared.holders++;
      return shared.stage;
    }
    const shared = { entry, stage: new TracedStage(entry, this), holders: 1 };
    here.add(shared);
    this.#byStage.set(shared.stage, shared);
    return shared.stage;
  }

  /** A run that is under way may still use them, and traces again what it needs. */
  release(stages: readonly TracedStage[]): void {
    const pending = [...stages];
    for (let stage = pending.pop(); stage; stage = pending.pop()) {
      const shared = this.#byStage.get(stage) as Shared;
      if (--shared.holders > 0) continue;
      this.#byPlace.get(shared.entry.segment.place)?.delete(shared);
      this.#byStage.delete(stage);
      pending.push(...stage.clear());
    }
  }
}

function* isSameEntry(a: Entry, b: Entry): Steps<boolean> {
  const [own, others] = [a.segment.fixed, b.segment.fixed];
  if (own.size !== others.size || !isDeepStrictEqual(a.parameters, b.parameters)) return false;
  for (const [name, value] of own) {
    const other = others.get(name);
    if (!other || !(yield* areAlike(value, other))) return false;
  }
  return true;
}
