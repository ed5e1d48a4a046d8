import type { Tensor } from '@tensorport/core';
import { byteLengthOf, elementCount, viewOf } from '@tensorport/core/backend';
import type { Sizes } from '../ir/scope.js';
import type { Lowered } from '../passes/lower.js';
import { canonical, factsBehind } from './layout.js';
import { STEADY_CALLS, Streak } from './streak.js';

/** A smaller input is copied in about the time that a run takes to start. */
const LARGE_BYTES = 256 * 1024;

/**
 * Watches how a program's large inputs are stored. One whose storage differs from a variant's capacity
 * is copied in every call, which can cost more than the run, as with an encoder's keys in each step of
 * a decoder.
 */
export class StoredSizes {
  /** For each axis of each input, the position of the fact behind its size, if there is just one. */
  readonly #positions: readonly (readonly (number | undefined)[])[];
  #streaks = new Map<number, Streak>();

  constructor({ parameters }: Lowered) {
    this.#positions = parameters.map(({ shape }) =>
      shape.map((size) => {
        const facts = factsBehind(canonical(size));
        return facts.length === 1 ? facts[0] : undefined;
      }),
    );
  }

  /** Counts a call. It gives the stored length of each fact that has been steady, by position. */
  count(inputs: readonly Tensor[], sizes: Sizes): ReadonlyMap<number, number> {
    const earlier = this.#streaks;
    this.#streaks = new Map();
    const steady = new Map<number, number>();
    for (const [position, stored] of this.#lengthsOf(inputs, sizes)) {
      const streak = earlier.get(position) ?? new Streak();
      this.#streaks.set(position, streak);
      const calls = streak.count(`${sizes.facts[position]} in ${stored}`);
      if (calls >= STEADY_CALLS) steady.set(position, stored);
    }
    return steady;
  }

  #lengthsOf(inputs: readonly Tensor[], sizes: Sizes): Map<number, number> {
    const lengths = new Map<number, number>();
    for (const [at, input] of inputs.entries()) {
      if (byteLengthOf(input.dtype, elementCount(input.shape)) < LARGE_BYTES) continue;
      using storage = viewOf(input);
      for (const [axis, position] of this.#positions[at]?.entries() ?? []) {
        if (position !== undefined && sizes.facts[position] === input.shape[axis]) {
          lengths.set(position, storage.shape[axis] as number);
        }
      }
    }
    return lengths;
  }
}
