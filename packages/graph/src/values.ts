// What a model may take and give besides tensors of numbers.

import type { DType, HostTensor, Resource, Tensor } from '@tensorport/core';

/**
 * A tensor of strings as plain data, row-major.
 * @public
 */
export interface HostText {
  readonly dtype: 'string';
  readonly shape: readonly number[];
  readonly data: readonly string[];
}

/**
 * An output of strings. It holds no native memory, and has a tensor's methods so that one loop can read
 * every output.
 * @public
 */
export interface TextTensor extends HostText, Resource {
  read(): Promise<string[]>;
  readSync(): string[];
}

/**
 * A map that a model gives. An int64, as a key or a value, is a bigint.
 * @public
 */
export type ModelMap = Map<string | bigint, string | number | bigint>;

/**
 * A map that a model takes. An int64 may be a number, a bigint, or as a key its digits.
 * @public
 */
export type MapFeed =
  | ReadonlyMap<string | number | bigint, string | number | bigint>
  | Readonly<Record<string, string | number | bigint>>;

/**
 * An input of a run. A sequence is an array, and an empty optional is `null` or left out.
 * @public
 */
export type Feed =
  Tensor | HostTensor | HostText | readonly (Tensor | HostTensor | HostText)[] | MapFeed | null;

/**
 * An output of a run. A sequence is an array, and an empty optional is `null`.
 * @public
 */
export type ModelValue =
  Tensor | TextTensor | Tensor[] | TextTensor[] | ModelMap | ModelMap[] | null;

/**
 * An input or an output of any kind. For a tensor of numbers it is a `TensorSpec`.
 * @public
 */
export interface ValueSpec {
  readonly name: string;
  /** Of the tensor, of each item of a sequence, or of a map's values. */
  readonly dtype: DType | 'string';
  /** A size given as a name may differ from run to run. */
  readonly shape: readonly (number | string)[];
  /** Set for a map, or for a sequence of maps. */
  readonly keys?: 'int64' | 'string';
  readonly isSequence?: true;
  readonly isOptional?: true;
}
