import type { DType } from '@tensorport/core';
import { badFile, quote, tooMuch, unsupported } from '@tensorport/graph';
import { constant, type Value } from '@tensorport/graph/ir';
import { dtypeOf } from '@tensorport/weights-mmap/onnx';
import { type Attribute, type AttributeValues, describeTypeCode } from '../read/graph.js';

/** The longest list of axes or sizes has one for each output of a node. Data is read with `table`. */
const MAX_SETTINGS = 8192;

/**
 * A node's attributes. One that is asked for with no default is required. One that nobody reads
 * could change the result unnoticed, so it is an error.
 */
export class Attributes {
  readonly #all: ReadonlyMap<string, Attribute>;
  readonly #read: string[] = [];

  constructor(all: ReadonlyMap<string, Attribute>) {
    this.#all = all;
  }

  has(name: string): boolean {
    return this.#all.has(name);
  }

  kindOf(name: string): keyof AttributeValues | undefined {
    return this.#all.get(name)?.kind;
  }

  /** The attribute as it is stored, or undefined if the node lacks it. */
  get<K extends keyof AttributeValues>(name: string, kind: K): AttributeValues[K] | undefined {
    const attribute = this.#all.get(name);
    this.#read.push(name);
    if (!attribute || attribute.kind === kind) return attribute?.value as AttributeValues[K];
    throw badFile(`the attribute ${quote(name)} must hold ${kind}, but holds ${attribute.kind}`);
  }

  int(name: string, fallback?: number): number {
    return saturate(required(name, this.get(name, 'integers')?.[0] ?? fallback));
  }

  flag(name: string, fallback = false): boolean {
    return this.int(name, Number(fallback)) !== 0;
  }

  ints(name: string, fallback?: readonly number[]): readonly number[] {
    return required(name, this.optionalInts(name) ?? fallback);
  }

  optionalInts(name: string): readonly number[] | undefined {
    const integers = this.get(name, 'integers');
    if (!integers || integers.length <= MAX_SETTINGS) return integers?.map(saturate);
    throw tooMuch(
      `the attribute ${quote(name)} can list ${MAX_SETTINGS} numbers, not ${integers.length}`,
    );
  }

  float(name: string, fallback?: number): number {
    return required(name, this.get(name, 'floats')?.[0] ?? fallback);
  }

  /** Integers that are data, and so may be many. */
  table(name: string): readonly number[] {
    return required(name, this.get(name, 'integers')).map(saturate);
  }

  /** A number that some operators store as an integer, and others as a float. */
  number(name: string): number | undefined {
    if (!this.has(name)) return undefined;
    return this.#all.get(name)?.kind === 'integers' ? this.int(name) : this.float(name);
  }

  string(name: string, fallback?: string): string {
    return required(name, this.get(name, 'strings')?.[0] ?? fallback);
  }

  /** The codes of some strings as a vector, unless there are none. The operator's `text` must list it. */
  texts(name: string): Value | undefined {
    const codes = this.get(name, 'tensor');
    if (codes && !codes.isText) throw badFile(`the attribute ${quote(name)} must hold strings`);
    return codes?.bytes.length ? constant(codes) : undefined;
  }

  /** A string that is one of `choices`. The first is the default. */
  choice<const C extends string>(name: string, choices: readonly [C, ...C[]]): C {
    const text = this.string(name, choices[0]);
    if (choices.includes(text as C)) return text as C;
    throw unsupported(`the value ${quote(text)} of the attribute ${quote(name)}`);
  }

  dtype(name: string, fallback?: DType): DType {
    if (fallback && !this.has(name)) return fallback;
    const code = this.int(name);
    const dtype = dtypeOf(code);
    if (!dtype) throw unsupported(describeTypeCode(code));
    return dtype;
  }

  /** Passes over attributes that cannot change the result. */
  ignore(...names: readonly string[]): void {
    this.#read.push(...names);
  }

  unread(): Map<string, Attribute> {
    return new Map([...this.#all].filter(([name]) => !this.#read.includes(name)));
  }

  checkAllRead(): void {
    if (this.#all.size === 0) return;
    // Old files carry this hint about reusing memory on many operators.
    this.ignore('consumed_inputs');
    for (const name of this.#all.keys()) {
      // The standard keeps such names for a tool's own notes.
      if (name.startsWith('__')) continue;
      if (!this.#read.includes(name)) throw unsupported(`the attribute ${quote(name)}`);
    }
  }
}

function required<T>(name: string, value: T | undefined): T {
  if (value === undefined) throw badFile(`the attribute ${quote(name)} is missing`);
  return value;
}

/** Exporters write the largest int64 to mean "to the end". Any size is far below its stand-in. */
export function saturate(integer: number | bigint): number {
  return Math.min(Math.max(Number(integer), -(2 ** 52)), 2 ** 52);
}
