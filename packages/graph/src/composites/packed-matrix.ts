import type { Value } from '../ir/value.js';

/** How rows of weights are stored. The format that brings a coding says what it means. */
export interface Coding {
  /** What a kernel knows it by, such as `Q4_K`. */
  readonly name: string;
  /** What else a kernel needs of it, such as the size of a block. */
  readonly attributes?: Readonly<Record<string, number | boolean>>;
  /** Float32 `[rows, depth]` in primitives, from any rows of the parts. */
  decode(parts: readonly Value[], depth: number): Value;
}

/** A matrix `[rows, depth]`, each row of which gives one column of a layer's result. */
export interface PackedMatrix {
  readonly coding: Coding;
  readonly depth: number;
  /** Each is `[rows, length]`, and most often a weight. */
  readonly parts: readonly [Value, ...Value[]];
  /** Lets a kernel round a layer's input to 8 bits, with a scale for each block of a row. */
  readonly roundsInput: boolean;
}
