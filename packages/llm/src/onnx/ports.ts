// What the inputs and outputs of an exported decoder mean.

import {
  type DType,
  type HostTensor,
  hostTensor,
  TensorportError,
  type TensorSpec,
} from '@tensorport/core';
import { allocateBytes, arrayOver, byteLengthOf, elementCount } from '@tensorport/core/backend';
import { quote } from '@tensorport/graph';
import type { Model } from '@tensorport/onnx';
import type { Settings } from './files.js';

const PAST = /^past(_key_values)?(?=[._])/;

/** The tokens of one run, the place of the first, and for how many of the last the logits are wanted. */
export interface Stretch {
  readonly tokens: readonly number[];
  readonly start: number;
  readonly wanted: number;
}

/** One tensor that a run hands to the next. */
export interface CachePort {
  readonly input: string;
  readonly output: string;
  readonly dtype: DType;
  /** Before the first token. */
  readonly shape: readonly number[];
  /** It has a row for each token along this axis. A recurrent state has none. */
  readonly axis: number | undefined;
}

type Feeder = (spec: TensorSpec, stretch: Stretch) => HostTensor;

const positions: Feeder = (spec, { tokens, start }) =>
  rowOf(spec, tokens.length, (at) => start + at);
const kept: Feeder = (spec, { wanted }) => rowOf(spec, 1, () => Math.max(wanted, 1));

const FEEDERS = new Map<string, Feeder>([
  ['input_ids', (spec, { tokens }) => rowOf(spec, tokens.length, (at) => tokens[at] as number)],
  ['attention_mask', (spec, { tokens, start }) => onesOf(spec, start + tokens.length)],
  ['position_ids', positions],
  ['cache_position', positions],
  ['use_cache_branch', (spec, { start }) => rowOf(spec, 1, () => Number(start > 0))],
  ['num_logits_to_keep', kept],
  ['logits_to_keep', kept],
]);

export class Ports {
  readonly caches: readonly CachePort[];
  readonly vocabularySize: number;
  /** Whether a run gives the logits of its last token alone. */
  readonly #givesOneRow: boolean;
  readonly #others: readonly TensorSpec[];
  readonly #path: string;

  constructor({ inputs, outputs }: Model, settings: Settings | undefined, path: string) {
    this.#path = path;
    const pasts = inputs.filter(({ name }) => PAST.test(name));
    const logits = outputs.find(({ name }) => name === 'logits');
    this.#others = inputs.filter((input) => !pasts.includes(input));
    const stranger = this.#others.find(({ name }) => !FEEDERS.has(name));
    if (!inputs.some(({ name }) => name === 'input_ids')) this.#refuse('it takes no "input_ids"');
    if (!logits) this.#refuse('it gives no "logits"');
    if (stranger) this.#refuse(`it takes ${quote(stranger.name)}`);
    if (pasts.length === 0) this.#refuse('it takes no "past_key_values"');

    this.caches = pasts.map((past) => this.#cacheOf(past, settings));
    const lost = this.caches.find(({ output }) => !outputs.some(({ name }) => name === output));
    if (lost) this.#refuse(`it takes ${quote(lost.input)}, but gives no ${quote(lost.output)}`);
    const columns = logits.shape.at(-1);
    this.vocabularySize =
      (typeof columns === 'number' ? columns : settings?.vocabularySize) ||
      this.#refuse('neither it nor a config.json gives the size of its vocabulary');
    this.#givesOneRow = logits.shape.length === 2 || logits.shape[1] === 1;
  }

  /** What each token adds to the caches. */
  get tokenBytes(): number {
    return this.caches.reduce(
      (sum, { dtype, shape, axis }) =>
        axis === undefined ? sum : sum + byteLengthOf(dtype, elementCount(shape.with(axis, 1))),
      0,
    );
  }

  /** What the caches take before the first token. */
  get stateBytes(): number {
    return this.caches.reduce(
      (sum, { dtype, shape }) => sum + byteLengthOf(dtype, elementCount(shape)),
      0,
    );
  }

  /** Whether a run after `start` tokens can take only one. A merged model's branch for a cache was traced for one. */
  takesOneToken(start: number, wantsLogits: boolean): boolean {
    const isSingle = ({ name, shape }: TensorSpec): boolean =>
      name === 'use_cache_branch' ? start > 0 : name === 'input_ids' && shape[1] === 1;
    return (wantsLogits && this.#givesOneRow) || this.#others.some(isSingle);
  }

  /** All inputs but the caches. */
  feedsFor(stretch: Stretch): Record<string, HostTensor> {
    return Object.fromEntries(
      this.#others.map((spec) => [spec.name, (FEEDERS.get(spec.name) as Feeder)(spec, stretch)]),
    );
  }

  /** The first open size is the batch, the next the tokens, and one after that the depth of a head. */
  #cacheOf({ name, dtype, shape }: TensorSpec, settings: Settings | undefined): CachePort {
    const open = shape.flatMap((size, axis) =>
      axis > 0 && typeof size === 'string' ? [axis] : [],
    );
    const [axis, depthAxis] = open;
    const hasDepth = open.length === 2 && depthAxis === shape.length - 1 && settings?.headDepth;
    if (open.length > 1 && !hasDepth) this.#refuse(`the sizes of ${quote(name)} are unknown`);
    const sizes = shape.map((size, at) => {
      if (typeof size === 'number') return size;
      return at === depthAxis ? (settings?.headDepth as number) : Number(at === 0);
    });
    return { input: name, output: name.replace(PAST, 'present'), dtype, shape: sizes, axis };
  }

  #refuse(reason: string): never {
    const detail = `${this.#path} is not a decoder of text with a cache: ${reason}.`;
    throw new TensorportError('UNSUPPORTED', detail, {
      fix: "Export it with Optimum's task text-generation-with-past, or with onnxruntime-genai's builder.",
    });
  }
}

export function zerosOf(dtype: DType, shape: readonly number[]): HostTensor {
  const bytes = allocateBytes(byteLengthOf(dtype, elementCount(shape))).fill(0);
  return { dtype, shape, data: arrayOver(dtype, bytes) } as HostTensor;
}

/** With the rank that the input declares. */
function shapeOf({ shape }: TensorSpec, length: number): number[] {
  return shape.map((_, axis) => (axis === shape.length - 1 ? length : 1));
}

function rowOf(spec: TensorSpec, length: number, valueAt: (at: number) => number): HostTensor {
  const values = Array.from({ length }, (_, at) => valueAt(at));
  return hostTensor(spec.dtype, shapeOf(spec, length), values);
}

/** A mask is as long as the context, and is made for each token. */
function onesOf(spec: TensorSpec, length: number): HostTensor {
  const ones = zerosOf(spec.dtype, shapeOf(spec, length));
  (ones.data as Int32Array).fill(hostTensor(spec.dtype, [], [1]).data[0] as number);
  return ones;
}
