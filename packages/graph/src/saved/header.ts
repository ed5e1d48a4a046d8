// What a saved model says of itself, in versions 1 and 2 of the format. These types stand alone, since
// files outlive any tracer. docs/architecture.md describes them.

import type { DType } from '@tensorport/core';
import type { PlainSignature } from '../model/signature.js';

/** A number, or a sum of terms. Each term is a coefficient, then the positions of its factors. */
export type Formula = number | readonly (readonly number[])[];

/** One of a call's varying sizes, or a floored quotient of formulas over earlier factors. */
export type Factor =
  { readonly fact: number } | { readonly dividend: Formula; readonly divisor: Formula };

/** A part of the file's body. */
export interface Extent {
  readonly byteOffset: number;
  readonly byteLength: number;
}

export interface SavedWeight extends Extent {
  readonly dtype: DType;
  readonly shape: readonly number[];
}

export interface SavedProgram {
  readonly executable: Extent;
  /** It takes these inputs, then `runtimeSizes`, then the weights at the positions in `constants`. */
  readonly inputs: readonly string[];
  readonly runtimeSizes: readonly Formula[];
  readonly constants: readonly number[];
  /** If there are checks, one more output follows these, with two numbers for each check. */
  readonly outputs: readonly string[];
  readonly outputShapes: readonly (readonly Formula[])[];
  readonly checks: readonly { low: Formula; high: Formula; problem: string }[];
}

/** How to run some of the calls up to one of the shapes that `save` was given. */
export interface SavedVariant {
  /** The sizes that a call has in the place of each `null`, in order, are its facts. */
  readonly parameters: readonly {
    name: string;
    shape: readonly (number | null)[];
    /** The stated shape that this variant helps to cover. */
    largest: readonly number[];
    /** Set for a bool that chooses a branch. Its element is a fact too, after its sizes. */
    isFlag?: boolean;
  }[];
  readonly factors: readonly Factor[];
  /** The facts that must be just these, by position. */
  readonly pins: readonly (readonly [number, number])[];
  readonly guards: readonly { size: Formula; sign: -1 | 0; holds: boolean }[];
  /** Outputs that are inputs, each with the input's name. */
  readonly renamed: readonly (readonly [string, string])[];
  /** Absent if every output is an input. */
  readonly program?: SavedProgram | undefined;
}

/** A range of another file, in which the source keeps weights. */
export interface SavedPart extends Extent {
  readonly location: string;
  /** Where it starts in that file. */
  readonly offset: number;
}

/** The model's own file, in the place of code. */
export interface SavedSource extends Extent {
  readonly format: string;
  readonly parts: readonly SavedPart[];
  readonly precision: 'float32' | 'bfloat16';
}

export interface Header {
  readonly backend: string;
  readonly signature: PlainSignature;
  /** True if smaller calls than those stated are not covered. */
  readonly exact?: boolean;
  /** The smallest first. */
  readonly variants: readonly SavedVariant[];
  readonly weights: readonly SavedWeight[];
  /** Present in version 2 alone, which then has no variants and no weights. */
  readonly source?: SavedSource;
  readonly bodyLength: number;
}
