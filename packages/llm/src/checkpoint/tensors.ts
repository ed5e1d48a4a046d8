import { bytesOf, quote } from '@tensorport/core/backend';
import { concat, constant, transpose, type Value } from '@tensorport/graph/ir';
import { type Matrix, matrixOf } from './matrix.js';
import type { Rows, TensorFile } from './tensor-file.js';

/** A matrix among others of one depth. */
export type Part = readonly [name: string, rowCount: number];

/** How a format names and lays out its tensors. */
export interface Naming {
  /** What it may call the tensor that GGUF calls `name`. A `#` stands for an expert's number. */
  namesOf(name: string, layer: number | undefined): readonly string[];
  /** Whether the matrices of layers are `[depth, rows]`. */
  readonly isTransposed: boolean;
  /** Whether only its tensors tell which layers have biases. */
  readonly hasOptionalBiases: boolean;
  /** The tensors that have no part in the result. */
  readonly needless?: RegExp;
}

/** The tensors of a model, or of one of its layers, by GGUF's names without `blk.N.` and `.weight`. */
export class Tensors {
  readonly #file: TensorFile;
  readonly #naming: Naming;
  readonly #layer: number | undefined;

  constructor(file: TensorFile, naming: Naming, layer?: number) {
    this.#file = file;
    this.#naming = naming;
    this.#layer = layer;
  }

  get isQuantized(): boolean {
    return this.#file.isQuantized;
  }

  ofLayer(layer: number): Tensors {
    return new Tensors(this.#file, this.#naming, layer);
  }

  has(name: string): boolean {
    return this.#isThere(this.#nameOf(name));
  }

  /** Of a matrix whose height no setting gives. */
  rowCountOf(name: string): number {
    return this.#file.shapeOf(this.#nameOf(name))[0] ?? 0;
  }

  matrix(name: string, rowCount: number, depth: number): Matrix {
    const own = this.#nameOf(name);
    if (this.#naming.isTransposed && this.#layer !== undefined) {
      const { value } = this.#file.rows(own, [depth, rowCount]);
      return matrixOf(transpose(value, [1, 0]), depth, undefined);
    }
    const { value, coding } = this.#file.rows(own, [rowCount, depth]);
    return matrixOf(value, depth, coding);
  }

  /** The rows of several matrices as one, if they are packed, and all in one way. */
  stacked(parts: readonly Part[], depth: number): Matrix | undefined {
    const types = new Set(parts.map(([name]) => this.#file.typeOf(this.#nameOf(name))));
    if (types.size > 1 || types.has('F32') || this.#naming.isTransposed) return undefined;
    const all = parts.map(([name, count]) => this.#file.rows(this.#nameOf(name), [count, depth]));
    return joined(all, depth);
  }

  /** The matrices of `count` experts as one, whether the file has them so or apart. */
  experts(name: string, count: number, rowCount: number, depth: number): Matrix {
    const own = this.#nameOf(name);
    const parts = own.includes('#')
      ? Array.from({ length: count }, (_, expert) =>
          this.#file.rows(own.replace('#', `${expert}`), [rowCount, depth]),
        )
      : [this.#file.rows(own, [count, rowCount, depth])];
    const [{ type }] = parts as [Rows];
    if (parts.some((part) => part.type !== type)) {
      throw this.#file.unsupported(`experts of several types in ${quote(own)}`);
    }
    return joined(parts, depth);
  }

  /** Float32 `[length]`, each plus `offset`. */
  vector(name: string, length: number, offset = 0): Value {
    const floats = this.#file.floats(this.#nameOf(name), length);
    return floatVector(offset === 0 ? floats : floats.map((value) => value + offset));
  }

  /** Float32 `[length]`, if the layer has a bias. `isExpected` is what the settings say of that. */
  bias(name: string, length: number, isExpected: boolean): Value | undefined {
    const own = this.#nameOf(name)
      .replace(/weight$/, 'bias')
      .replace(/gamma$/, 'beta');
    const hasBias = this.#naming.hasOptionalBiases ? this.#file.has(own) : isExpected;
    return hasBias ? floatVector(this.#file.floats(own, length)) : undefined;
  }

  /** `unused` matches more of the file's own names that may stay unread. */
  checkAllRead(unused?: RegExp): void {
    this.#file.checkAllRead([this.#naming.needless, unused]);
  }

  #nameOf(name: string): string {
    const names = this.#naming.namesOf(name, this.#layer);
    return names.find((own) => this.#isThere(own)) ?? (names[0] as string);
  }

  #isThere(own: string): boolean {
    return this.#file.has(own.replace('#', '0'));
  }
}

function joined(parts: readonly Rows[], depth: number): Matrix {
  const values = parts.map(({ value }) => value);
  return matrixOf(concat(values, 0), depth, parts[0]?.coding);
}

export function floatVector(floats: Float32Array): Value {
  return constant({ dtype: 'float32', shape: [floats.length], bytes: bytesOf(floats) });
}
