import { isDeepStrictEqual } from 'node:util';
import type { HostTensor, Tensor } from '@tensorport/core';
import {
  type BriefRun,
  disposableTogether,
  elementCount,
  type TensorType,
} from '@tensorport/core/backend';
import type { ModelRunOptions } from '../api.js';
import type { Match, Port, Program } from '../executor/plan.js';
import type { Texts } from '../executor/texts.js';
import type { ModelValue } from '../values.js';
import { textOfSync } from './results.js';

/** An input that is no larger may decide a shape or a branch, and still be heeded. */
const MOST_STEERING_BYTES = 64;
const MOST_SHORTCUTS = 16;
/** A shortcut decodes an output's strings with no pause. */
const MOST_STRINGS = 1 << 14;

interface HostInput extends TensorType {
  readonly name: string;
  /** A copy of its array, if that is short. */
  readonly data: HostTensor['data'] | undefined;
}

/** What a call on host tensors alone gave and asked for. */
export interface HostCall {
  readonly inputs: readonly HostInput[];
  /** Its option `outputs`. */
  readonly wanted: readonly string[] | undefined;
}

type Results = Record<string, ModelValue> & Disposable;
type Feeds = Readonly<Record<string, unknown>>;

/** The call, if all its feeds are host tensors. They have been checked. */
export function hostCallOf(
  names: readonly { readonly name: string }[],
  feeds: Feeds,
  options: ModelRunOptions | undefined,
): HostCall | undefined {
  const inputs = [];
  for (const { name } of names) {
    const { dtype, shape, data } = (feeds[name] ?? {}) as HostTensor;
    if (!ArrayBuffer.isView(data)) return undefined;
    // A Buffer's `slice` is no copy.
    const copy =
      data.byteLength <= MOST_STEERING_BYTES ? Uint8Array.prototype.slice.call(data) : undefined;
    inputs.push({ name, dtype, shape: [...shape], data: copy });
  }
  return { inputs, wanted: options?.outputs && [...options.outputs] };
}

/** The shortcuts of a model's latest kinds of call. */
export class Shortcuts {
  readonly #all: Shortcut[] = [];

  find(feeds: Feeds, options: ModelRunOptions | undefined): Shortcut | undefined {
    for (const shortcut of this.#all) if (shortcut.repeats(feeds, options)) return shortcut;
    return undefined;
  }

  add(shortcut: Shortcut | undefined): void {
    if (shortcut && this.#all.unshift(shortcut) > MOST_SHORTCUTS) this.#all.pop();
  }
}

/**
 * Repeats a call that was one small program, for other arrays of the same shapes. Those shapes, and the inputs
 * that steer, have chosen the plan and passed every check, so nothing is left to do but the run.
 */
export class Shortcut {
  readonly #call: HostCall;
  /** The inputs that must have the same elements again. */
  readonly #steering: readonly HostInput[];
  readonly #match: Match;
  readonly #program: Program;
  readonly #outputs: readonly Port[];
  readonly #texts: Texts;
  /** Made at the first repeat. Null if there can be none. */
  #run: BriefRun | null | undefined;

  /** `match` is that of the call's first stage, which has `read` some inputs. `texts` are the model's own. */
  static of(
    call: HostCall,
    outputs: readonly Port[],
    match: Match,
    read: readonly string[],
    texts: Texts,
  ): Shortcut | undefined {
    const program = wholeProgramOf(match, outputs);
    if (!program) return undefined;
    // Nothing else checks the array of an input that the program does not take.
    const steering = call.inputs.filter(
      ({ name }) => read.includes(name) || !program.inputs.includes(name),
    );
    if (!steering.every(({ data }) => data)) return undefined;
    return new Shortcut(call, steering, outputs, match, texts);
  }

  private constructor(
    call: HostCall,
    steering: readonly HostInput[],
    outputs: readonly Port[],
    match: Match,
    texts: Texts,
  ) {
    this.#call = call;
    this.#steering = steering;
    this.#outputs = outputs;
    this.#match = match;
    this.#program = match.plan.program as Program;
    this.#texts = texts;
  }

  repeats(feeds: Feeds, options: ModelRunOptions | undefined): boolean {
    const { inputs, wanted } = this.#call;
    try {
      return (
        Object.getPrototypeOf(feeds) === Object.prototype &&
        (options === undefined ? wanted === undefined : isPlain(options, wanted)) &&
        Object.keys(feeds).length === inputs.length &&
        inputs.every(({ name, dtype, shape }) => {
          const feed = feeds[name] as HostTensor;
          return feed.dtype === dtype && feed.data !== undefined && sameItems(feed.shape, shape);
        }) &&
        this.#steering.every(({ name, data }) =>
          isDeepStrictEqual((feeds[name] as HostTensor).data, data),
        )
      );
    } catch {
      // The usual checks say what is wrong with the arguments.
      return false;
    }
  }

  /** For a call that it `repeats`. Without results the call is still to be made, which reports any failure. */
  run(feeds: Feeds): Results | Promise<Results> | undefined {
    const { inputs } = this.#program;
    try {
      if (this.#run === undefined) this.#run = this.#prepare() ?? null;
      const tensors = this.#run?.(inputs.map((name) => (feeds[name] as HostTensor).data));
      if (!tensors || Array.isArray(tensors)) return tensors && this.#resultsOf(tensors);
      return tensors.then((all) => this.#resultsOf(all));
    } catch {
      return undefined;
    }
  }

  #resultsOf(tensors: readonly Tensor[]): Results {
    const results: Record<string, ModelValue> = {};
    this.#outputs.forEach(({ name, form }, at) => {
      const tensor = tensors[at] as Tensor;
      results[name] = form?.isText ? textOfSync(tensor, this.#texts) : tensor;
    });
    return disposableTogether(results);
  }

  #prepare(): BriefRun | undefined {
    const program = this.#program;
    // Assigning to this name would set the prototype of the results.
    if (program.outputs.includes('__proto__')) return undefined;
    const results = program.outputTypes?.(this.#match.sizes) ?? [];
    const isLongText = ({ shape }: TensorType, at: number): boolean =>
      this.#outputs[at]?.form?.isText === true && elementCount(shape) > MOST_STRINGS;
    if (results.some(isLongText)) return undefined;
    const given = new Map(this.#call.inputs.map((input) => [input.name, input]));
    const types = program.inputs.map((name) => given.get(name));
    if (!types.every((type) => type !== undefined)) return undefined;
    return program.prepareBrief?.(types, this.#match.sizes);
  }
}

/** The program of a first stage, if it alone gives just these outputs. */
export function wholeProgramOf({ plan }: Match, outputs: readonly Port[]): Program | undefined {
  const { program, next, loop, frameSteps } = plan;
  if (next || loop || frameSteps?.length) return undefined;
  const isWhole =
    program?.outputs.length === outputs.length &&
    outputs.every((port, at) => port.name === program.outputs[at] && isTensor(port));
  return isWhole ? program : undefined;
}

function isTensor({ form }: Port): boolean {
  return !form?.keys && !form?.isSequence && !form?.isOptional;
}

function isPlain(options: ModelRunOptions, wanted: HostCall['wanted']): boolean {
  if (typeof options !== 'object') return false;
  const { signal, donate, outputs } = options;
  const isAlike = wanted ? sameItems(outputs, wanted) : outputs === undefined;
  return isAlike && signal === undefined && donate === undefined;
}

export function sameItems(given: unknown, items: readonly unknown[]): boolean {
  if (!Array.isArray(given) || given.length !== items.length) return false;
  return items.every((item, at) => item === given[at]);
}
