import type { HostTensor, Tensor } from '@tensorport/core';
import { disposableTogether, type TensorType } from '@tensorport/core/backend';
import type { ModelRunOptions } from '../api.js';
import type { Slot } from '../executor/frame.js';
import type { DirectRun, Match, Port, Program } from '../executor/plan.js';
import { sameItems, wholeProgramOf } from './shortcut.js';

type Results = Record<string, Tensor> & Disposable;
type Feeds = Readonly<Record<string, unknown>>;
type Input = Tensor | HostTensor;

/** The inputs of a call by name, and what its frame has of each. */
export type Slots = readonly (readonly [string, Slot])[];

/** Whether a call donates, as a loop over a state does, and asks for nothing else. */
export function onlyDonates(options: ModelRunOptions | undefined): boolean {
  return (
    Array.isArray(options?.donate) && options.signal === undefined && options.outputs === undefined
  );
}

/**
 * Repeats a call that donated a state to one program, for other inputs of the same types. Such a program may
 * push all of JavaScript out of the processor's caches, which makes each layer around it slow.
 */
export class Rerun {
  readonly #inputs: readonly (TensorType & { readonly name: string })[];
  readonly #program: Program;
  readonly #run: DirectRun;

  /** `match` is that of the call's first stage. */
  static of(slots: Slots, outputs: readonly Port[], match: Match): Rerun | undefined {
    const program = wholeProgramOf(match, outputs);
    const byName = new Map(slots);
    const isPlain =
      program?.inputs.length === slots.length &&
      program.inputs.every((name) => byName.has(name) && !byName.get(name)?.elements) &&
      !outputs.some(({ name, form }) => form || name === '__proto__');
    const run = isPlain && program.prepareRerun?.(match.sizes);
    return run ? new Rerun(byName, program, run) : undefined;
  }

  private constructor(types: ReadonlyMap<string, TensorType>, program: Program, run: DirectRun) {
    this.#inputs = program.inputs.map((name) => {
      const { dtype, shape } = types.get(name) as TensorType;
      return { name, dtype, shape: [...shape] };
    });
    this.#program = program;
    this.#run = run;
  }

  /** Gives nothing, with nothing done, for a call that it does not repeat. */
  run(feeds: Feeds, options: ModelRunOptions | undefined): Promise<Results> | undefined {
    const given = this.#listed(feeds, options);
    if (!given) return undefined;
    return this.#run(given, options?.donate ?? [])?.then((tensors) => {
      const results: Record<string, Tensor> = {};
      this.#program.outputs.forEach((name, at) => {
        results[name] = tensors[at] as Tensor;
      });
      return disposableTogether(results);
    });
  }

  #listed(feeds: Feeds, options: ModelRunOptions | undefined): Input[] | undefined {
    try {
      if (!onlyDonates(options) || Object.getPrototypeOf(feeds) !== Object.prototype) return;
      const given: Input[] = [];
      for (const { name, dtype, shape } of this.#inputs) {
        const feed = feeds[name] as Input;
        if (feed.dtype !== dtype || !sameItems(feed.shape, shape)) return undefined;
        given.push(feed);
      }
      return Object.keys(feeds).length === given.length ? given : undefined;
    } catch {
      // The usual checks say what is wrong with the arguments.
      return undefined;
    }
  }
}
