import { type DType, TensorportError, toFloat32 } from '@tensorport/core';
import { DTYPES, quote } from '@tensorport/core/backend';
import { type Coding, make, type Value } from '@tensorport/graph/ir';
import type { WeightInfo, Weights } from '@tensorport/weights-mmap';
import { evict } from '@tensorport/weights-mmap/onnx';
import { blockCoding } from './codings/index.js';

const FLOATS: readonly (DType | undefined)[] = ['float32', 'float16', 'bfloat16'];

/** A tensor as rows: of floats, or of bytes if it has a coding. */
export interface Rows {
  readonly type: string;
  readonly value: Value;
  readonly coding: Coding | undefined;
}

/** A checkpoint's tensors under their own names. It checks each that is read, and knows those that are not. */
export class TensorFile {
  readonly #path: string;
  readonly #weights: Weights;
  readonly #read = new Set<string>();
  #isQuantized = false;

  constructor(path: string, weights: Weights) {
    this.#path = path;
    this.#weights = weights;
  }

  /** Whether any of the rows that were read are in blocks. */
  get isQuantized(): boolean {
    return this.#isQuantized;
  }

  has(name: string): boolean {
    return this.#weights.has(name);
  }

  shapeOf(name: string): readonly number[] {
    return this.#info(name).shape;
  }

  typeOf(name: string): string {
    return this.#info(name).type;
  }

  /** A view of the file, with all axes but the last as one. */
  rows(name: string, shape: readonly number[]): Rows {
    const info = this.#take(name, shape);
    const coding = info.dtype ? undefined : blockCoding(info.type);
    const dtype = coding ? 'uint8' : this.#floatType(info);
    const count = shape.slice(0, -1).reduce((a, b) => a * b, 1);
    const stored = [count, (8 * info.byteLength) / DTYPES[dtype].bits / count];
    const bytes = this.#weights.bytes(name);
    const weight = { dtype, shape: stored, bytes, evict: () => evict(bytes) };
    this.#isQuantized ||= coding !== undefined;
    return { type: info.type, coding, value: make({ kind: 'weight', weight }, [], dtype, stored) };
  }

  /** A copy of a vector. */
  floats(name: string, length: number): Float32Array {
    this.#floatType(this.#take(name, [length]));
    const floats = toFloat32(this.#weights.get(name));
    // It throws if the file has changed meanwhile.
    this.#weights.bytes(name);
    return floats;
  }

  /** Throws if a tensor was not read, unless its name shows that it has no part in the result. */
  checkAllRead(needless: readonly (RegExp | undefined)[]): void {
    const unread = this.#weights.names.find(
      (name) => !this.#read.has(name) && !needless.some((pattern) => pattern?.test(name)),
    );
    if (unread === undefined) return;
    throw this.unsupported(`the tensor ${quote(unread)}, for which its settings leave no place`);
  }

  unsupported(what: string, fix?: string): TensorportError {
    return new TensorportError('UNSUPPORTED', `${this.#path} has ${what}.`, { fix });
  }

  #info(name: string): WeightInfo {
    if (this.has(name)) return this.#weights.info(name);
    throw new TensorportError('BAD_FILE', `${this.#path} lacks the tensor ${quote(name)}.`);
  }

  #take(name: string, shape: readonly number[]): WeightInfo {
    const info = this.#info(name);
    this.#read.add(name);
    // GGUF's writers may drop a first axis of 1.
    if ([info.shape.join(), `1,${info.shape.join()}`].includes(shape.join())) return info;
    const problem = `the tensor ${quote(name)} is [${info.shape.join(', ')}], but its settings make it [${shape.join(', ')}]`;
    throw new TensorportError('BAD_FILE', `${this.#path} is damaged: ${problem}.`);
  }

  #floatType({ name, dtype, type }: WeightInfo): DType {
    if (FLOATS.includes(dtype)) return dtype as DType;
    throw this.unsupported(
      `the tensor ${quote(name)} of the type ${type}, which is not supported there`,
      'Use a checkpoint in float32, float16 or bfloat16, or a GGUF file of a common type.',
    );
  }
}
