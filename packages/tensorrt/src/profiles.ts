import { Queue, quote, TensorportError } from '@tensorport/core/backend';
import type { NativeEngine, NativePort, Shape } from './addon.js';
import type { ShapeProfile } from './api.js';

interface Slot {
  readonly index: number;
  readonly turns: Queue;
  /** The runs that use it or wait for it. */
  runs: number;
}

/**
 * An engine's optimization profiles. If it has dynamic inputs, TensorRT's headers let each profile
 * serve one run at a time.
 */
export class Profiles {
  readonly #inputs: readonly NativePort[];
  readonly #slots: readonly Slot[];

  constructor({ inputs, profileCount }: NativeEngine) {
    const isDynamic = inputs.some(({ shape }) => shape.includes(-1));
    this.#inputs = inputs;
    this.#slots = Array.from({ length: profileCount }, (_, index) => {
      return { index, turns: new Queue(isDynamic ? 1 : Number.POSITIVE_INFINITY), runs: 0 };
    });
  }

  describe(): readonly ShapeProfile[] {
    const profiles = this.#slots.map(({ index }) => {
      const entries = this.#inputs.map(({ name, ranges }) => {
        const [min, opt, max] = (ranges[index] ?? []).map((shape) => Object.freeze([...shape]));
        return [name, Object.freeze({ min, opt, max })];
      });
      return Object.freeze(Object.fromEntries(entries));
    });
    return Object.freeze(profiles);
  }

  /** Of the profiles that hold `shapes`, the first of the least busy. */
  choose(shapes: readonly Shape[]): number {
    const misfits = this.#slots.map(({ index }) => this.#misfit(index, shapes));
    const [best] = this.#slots
      .filter(({ index }) => !misfits[index])
      .sort((a, b) => a.runs - b.runs);
    if (best) return best.index;
    const reasons =
      misfits.length > 1 ? misfits.map((why, at) => `in profile ${at}, ${why}`) : misfits;
    throw new TensorportError('INVALID_ARGUMENT', `${reasons.join('; ')}.`, {
      fix: 'Build the plan with a range in `shapes` that holds it.',
    });
  }

  /** Calls `run` once the chosen profile is free, so that a run that waits needs no context. */
  async use<T>(
    shapes: readonly Shape[],
    signal: AbortSignal | undefined,
    run: (profile: number) => Promise<T>,
  ): Promise<T> {
    const slot = this.#slots[this.choose(shapes)] as Slot;
    slot.runs++;
    try {
      return await slot.turns.run(signal, () => run(slot.index));
    } finally {
      slot.runs--;
    }
  }

  #misfit(profile: number, shapes: readonly Shape[]): string | undefined {
    for (const [at, { name, ranges }] of this.#inputs.entries()) {
      const shape = shapes[at] ?? [];
      const [min = [], , max = []] = ranges[profile] ?? [];
      if (shape.every((size, axis) => size >= (min[axis] ?? 0) && size <= (max[axis] ?? 0)))
        continue;
      const [least, most, actual] = [min, max, shape].map((sizes) => `[${sizes.join(', ')}]`);
      return `input ${quote(name)} must have a shape from ${least} to ${most}, but has ${actual}`;
    }
    return undefined;
  }
}
