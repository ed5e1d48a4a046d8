import type { TensorType } from '@tensorport/core/backend';
import type { HostText } from '@tensorport/onnx';
import type { Tensor } from 'onnxruntime-common';

type ArrayClass = new (buffer: ArrayBufferLike, offset: number, length: number) => Tensor.DataType;

/**
 * Makes values of the caller's own classes. In a sandbox such as Jest's they are others than here, and
 * `instanceof` tells them apart.
 */
export class Realm {
  readonly #TensorClass: typeof Tensor;
  /** Whether the caller's classes are those here, which spares a brief run the look-ups. */
  readonly #isOwn: boolean;

  constructor(
    readonly globals: typeof globalThis,
    TensorClass: typeof Tensor,
  ) {
    this.#TensorClass = TensorClass;
    this.#isOwn = globals.Array === Array && globals.Uint8Array === Uint8Array;
  }

  /** A Tensor of this type, around its elements. */
  tensorOver({ dtype, shape }: TensorType, array: ArrayBufferView): Tensor {
    return new this.#TensorClass(dtype as Tensor.Type, this.#viewOf(array), this.listOf(shape));
  }

  textOver({ shape, data }: HostText): Tensor {
    return new this.#TensorClass('string', this.listOf(data), this.listOf(shape));
  }

  mapOf<K, V>(map: Map<K, V>): Map<K, V> {
    return map instanceof this.globals.Map ? map : new this.globals.Map(map);
  }

  listOf<T>(items: readonly T[]): T[] {
    return this.#isOwn ? [...items] : this.globals.Array.from(items);
  }

  /** A deep copy of plain data. */
  copyOf<T>(data: T): T {
    return this.globals.JSON.parse(JSON.stringify(data));
  }

  #viewOf(array: ArrayBufferView): Tensor.DataType {
    const view = array as Uint8Array;
    if (this.#isOwn) return view;
    const Class: ArrayClass = Reflect.get(this.globals, view[Symbol.toStringTag]);
    return view.constructor === Class ? view : new Class(view.buffer, view.byteOffset, view.length);
  }
}
