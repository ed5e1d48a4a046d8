import type { ArrayOf, Buffer, DType, ReadOptions, Resource, Tensor } from '@tensorport/core';
import {
  adoptBuffer,
  adoptTensor,
  byteLengthOf,
  checkArray,
  checkShape,
  DTYPES,
  elementCount,
  formatType,
  invalidArgument,
  isSize,
  storageOf,
  TensorportError,
} from '@tensorport/core/backend';
import { openAddon } from './addon.js';
import type { CudaDevice, DeviceBuffer, Scope } from './api.js';
import { pinnedBehind } from './pinned.js';
import { read, readSync, type Selection } from './read.js';
import type { Site } from './site.js';
import type { Allocation, Stream } from './stream.js';

/** What a buffer needs of the scope that made it. */
export interface Owner {
  readonly site: Site;
  /** Undefined once the scope has ended. */
  readonly scope: Scope | undefined;
  /** Where its work goes. */
  readonly stream: Stream;
  own<T extends Resource>(resource: T): T;
  disown(resource: Resource): void;
}

/** Returns `count` if it is from 0 to `limit`, and its elements fill whole bytes. */
export function checkCount(
  dtype: DType,
  subject: string,
  count: unknown,
  limitName = 'the limit',
  limit = 2 ** 48,
): number {
  if (!isSize(count) || count > limit) {
    throw invalidArgument(subject, `an integer from 0 to ${limitName}, ${limit}`, count);
  }
  const { bits } = DTYPES[dtype];
  if ((count * bits) % 8 === 0) return count;
  throw invalidArgument(subject, `a multiple of ${8 / bits}, since ${dtype} is packed`, count);
}

/** The bytes of an array of `dtype`, and how many elements they hold. */
export function elementsOf(dtype: DType, array: unknown): { bytes: Uint8Array; count: number } {
  const byteLength = ArrayBuffer.isView(array) ? array.byteLength : 0;
  const count = Math.floor((byteLength * 8) / DTYPES[dtype].bits);
  return { bytes: checkArray(array, dtype, count, 'the source'), count };
}

export class Vector<D extends DType> implements DeviceBuffer<D> {
  readonly #owner: Owner;
  readonly #dtype: D;
  readonly #capacity: number;
  readonly #allocation: Allocation;
  /** Core counts the memory through this, and frees it with the client or when it is forgotten. */
  #holder: Buffer | undefined;
  #length: number;

  /** Takes over `allocation`, which is its capacity. */
  constructor(owner: Owner, dtype: D, allocation: Allocation, length: number) {
    this.#owner = owner;
    this.#dtype = dtype;
    this.#allocation = allocation;
    this.#capacity = (allocation.byteLength * 8) / DTYPES[dtype].bits;
    this.#length = length;
    this.#holder = adoptBuffer(owner.site.device, allocation, allocation.byteLength);
    owner.own(this);
  }

  static is(value: unknown): value is Vector<DType> {
    return typeof value === 'object' && value !== null && #owner in value;
  }

  /** Its memory, or a `DISPOSED` error. */
  static open(vector: Vector<DType>): Allocation {
    if (!vector.#holder) {
      throw new TensorportError('DISPOSED', 'the device buffer was disposed or consumed.', {
        fix: 'To use one after its scope, pass it to scope.keep().',
      });
    }
    // A client that is being disposed still finishes its scopes.
    if (!vector.#owner.scope) storageOf(vector.#holder, 'the device buffer');
    return vector.#allocation;
  }

  get dtype(): D {
    return this.#dtype;
  }

  get device(): CudaDevice {
    return this.#owner.site.device;
  }

  get length(): number {
    return this.#length;
  }

  get capacity(): number {
    return this.#capacity;
  }

  get isEmpty(): boolean {
    return this.#length === 0;
  }

  get scope(): Scope | undefined {
    return this.#owner.scope;
  }

  get pointer(): bigint {
    return Vector.open(this).pointer;
  }

  extend(source: ArrayOf<D> | DeviceBuffer<D>, start?: number, end?: number): void {
    const target = Vector.open(this);
    this.#length += Vector.is(source)
      ? this.#appendSlice(target, source, start, end)
      : this.#appendArray(target, source);
  }

  splitOff(at: number): DeviceBuffer<D> {
    const source = Vector.open(this);
    checkCount(this.#dtype, 'at', at, 'the length', this.#length);
    const length = this.#length - at;
    const tail = this.#owner.stream.copyOf(source, this.#bytes(at), this.#bytes(length));
    this.#length = at;
    return new Vector(this.#owner, this.#dtype, tail, length);
  }

  setLength(length: number): void {
    Vector.open(this);
    this.#length = checkCount(this.#dtype, 'length', length, 'the capacity', this.#capacity);
  }

  markInitialized(): void {
    this.setLength(this.#capacity);
  }

  async read(options?: ReadOptions<ArrayOf<D>>): Promise<ArrayOf<D>> {
    return read(this.#owner.site.gpu, this.#select(options), options);
  }

  readSync(options?: ReadOptions<ArrayOf<D>>): ArrayOf<D> {
    return readSync(this.#select(options), options);
  }

  toTensor(given: readonly number[] = [this.#length]): Tensor<D> {
    const type = { dtype: this.#dtype, shape: checkShape(given, 'the tensor') };
    const count = elementCount(type.shape);
    if (count !== this.#length) {
      const detail = `${formatType(type)} has ${count} elements, but the buffer's length is ${this.#length}.`;
      throw new TensorportError('INVALID_ARGUMENT', detail);
    }
    const tensor = adoptTensor(this.device, { ...type, allocation: this.#consume() });
    return this.#owner.own(tensor as Tensor<D>);
  }

  toBuffer(): Buffer {
    const allocation = this.#consume();
    return this.#owner.own(adoptBuffer(this.device, allocation, allocation.byteLength));
  }

  dispose(): void {
    this.#holder?.dispose();
    this.#holder = undefined;
    this.#owner.disown(this);
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  #bytes(count: number): number {
    return byteLengthOf(this.#dtype, count);
  }

  #consume(): Allocation {
    const allocation = Vector.open(this).slice(0, this.#bytes(this.#length));
    this.dispose();
    return allocation;
  }

  /** Returns where `count` more elements go, in bytes. */
  #roomFor(count: number): number {
    if (this.#length + count <= this.#capacity) return this.#bytes(this.#length);
    throw new TensorportError(
      'INVALID_ARGUMENT',
      `${count} more elements do not fit: the buffer has ${this.#length} of its capacity of ${this.#capacity}.`,
      { fix: 'Allocate a larger one.' },
    );
  }

  #appendArray({ handle }: Allocation, source: unknown): number {
    const { bytes, count } = elementsOf(this.#dtype, source);
    const at = this.#roomFor(count);
    const { stream } = this.#owner;
    const pinned = pinnedBehind(bytes.buffer, stream);
    if (!pinned) openAddon().upload(stream.handle, handle, at, bytes);
    else
      openAddon().uploadPinned(stream.handle, pinned, bytes.byteOffset, handle, at, bytes.length);
    return count;
  }

  #appendSlice(target: Allocation, source: Vector<DType>, start = 0, end = source.#length): number {
    const { handle, addressSpace } = Vector.open(source);
    const dtype = this.#dtype;
    if (source.#dtype !== dtype) throw invalidArgument("the source's dtype", dtype, source.#dtype);
    if (addressSpace !== target.addressSpace) {
      throw invalidArgument("the source's GPU", String(this.device.id), source.device.id);
    }
    checkCount(dtype, 'end', end, "the source's length", source.#length);
    const count = end - checkCount(dtype, 'start', start, 'the end', end);
    const at = this.#roomFor(count);
    const { stream } = this.#owner;
    openAddon().copy(
      stream.handle,
      handle,
      this.#bytes(start),
      target.handle,
      at,
      this.#bytes(count),
    );
    return count;
  }

  #select(options: ReadOptions<ArrayOf<D>> | undefined): Selection<D> {
    const allocation = Vector.open(this);
    const dtype = this.#dtype;
    const offset = checkCount(dtype, 'offset', options?.offset ?? 0, 'the length', this.#length);
    const rest = this.#length - offset;
    const length = checkCount(dtype, 'length', options?.length ?? rest, 'the rest', rest);
    const into = options?.into;
    return {
      dtype,
      allocation,
      stream: this.#owner.stream,
      byteOffset: this.#bytes(offset),
      byteLength: this.#bytes(length),
      target: into === undefined ? undefined : checkArray(into, dtype, length, 'into'),
    };
  }
}
