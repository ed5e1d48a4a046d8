import type { TensorType } from '@tensorport/core/backend';
import type { Tensor } from 'onnxruntime-common';

type ArrayClass = new (buffer: ArrayBufferLike, offset: number, length: number) => Tensor.DataType;

/**
 * Makes values of the caller's own classes. In a sandbox such as Jest's they are others than here, and
 * `instanceof` tells them apart.
 */
export class Realm {
  readonly #TensorClass: typeof Tensor;

  constructor(
    readonly globals: typeof globalThis,
    TensorClass: typeof Tensor,
  ) {
    this.#TensorClass = TensorClass;
  }

  /** A Tensor of this type, around its elements. */
  tensorOver({ dtype, shape }: TensorType, array: ArrayBufferView): Tensor {
    return new this.#TensorClass(dtype as Tensor.Type, this.#viewOf(array), this.listOf(shape));
  }

  listOf<T>(items: readonly T[]): T[] {
    return this.globals.Array.from(items);
  }

  /** A deep copy of plain data. */
  copyOf<T>(data: T): T {
    return this.globals.JSON.parse(JSON.stringify(data));
  }

  #viewOf(array: ArrayBufferView): Tensor.DataType {
    const view = array as Uint8Array;
    const Class: ArrayClass = Reflect.get(this.globals, view[Symbol.toStringTag]);
    return view.constructor === Class ? view : new Class(view.buffer, view.byteOffset, view.length);
  }
}
