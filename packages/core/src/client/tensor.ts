import type { AbortOptions, Buffer, Client, Device, ReadOptions, Tensor } from '../api.js';
import { signalOf } from '../async/abort.js';
import type { DriverTensor } from '../driver.js';
import { type ArrayOf, byteLengthOf, checkDType, type DType } from '../dtypes.js';
import { invalidArgument, TensorportError } from '../errors.js';
import type { Backed } from '../host/backing.js';
import {
  checkShape,
  elementCount,
  formatShape,
  formatType,
  isSize,
  type TensorType,
} from '../shape.js';
import { Place } from './device.js';
import { download, downloadSync, downloadTiny, isTiny } from './download.js';
import { Handle, useHandle } from './shared.js';
import { checkSupported, Storage, type View } from './storage.js';
import { transfer } from './transfer.js';
import { allocateZeros } from './upload.js';

export class DeviceTensor<D extends DType = DType> extends Handle<Storage> implements Tensor<D> {
  readonly dtype: D;
  readonly shape: readonly number[];
  readonly device: Device;
  /** JavaScript can assign to the public field, and sizes that reach a driver must be true. */
  readonly #shape: readonly number[];

  /** Takes over one of the storage's owners. */
  constructor(storage: Storage, shape: readonly number[] = storage.shape) {
    super('tensor', storage);
    this.dtype = storage.dtype as D;
    this.shape = shape;
    this.#shape = shape;
    this.device = storage.place.device;
  }

  /** Unlike `instanceof`, this is false for a proxy of one, or an object that inherits from one. */
  static is(value: unknown): value is DeviceTensor {
    return typeof value === 'object' && value !== null && #shape in value;
  }

  static view(tensor: unknown, subject: string): View {
    if (!DeviceTensor.is(tensor)) throw invalidArgument(subject, 'a Tensor', tensor);
    return { storage: Handle.open(tensor, subject), shape: tensor.#shape };
  }

  read(options?: ReadOptions<ArrayOf<D>>): Promise<ArrayOf<D>> {
    try {
      const view = options === undefined && DeviceTensor.view(this, 'the tensor');
      if (view && isTiny(view)) return Promise.resolve(downloadTiny(view) as ArrayOf<D>);
    } catch (error) {
      return Promise.reject(error);
    }
    return useHandle(this, options, (storage: Storage, signal) =>
      download({ storage, shape: this.#shape }, options, signal),
    ) as Promise<ArrayOf<D>>;
  }

  readSync(options?: ReadOptions<ArrayOf<D>>): ArrayOf<D> {
    const view = DeviceTensor.view(this, 'the tensor');
    signalOf(options);
    return downloadSync(view, options) as ArrayOf<D>;
  }

  as<E extends DType>(dtype: E): Tensor<E> {
    if (checkDType(dtype, 'the tensor') !== Handle.open<Storage>(this).dtype) {
      throw new TensorportError(
        'INVALID_ARGUMENT',
        `the tensor must be ${dtype}, but is ${formatType(this)}.`,
      );
    }
    return this as Tensor as Tensor<E>;
  }

  clone(): Tensor<D> {
    return new DeviceTensor(Handle.open<Storage>(this).retain(), this.#shape);
  }

  to(device: Device, options?: AbortOptions): Promise<Tensor<D>> {
    return useHandle(this, options, async (storage: Storage, signal) => {
      const place = Place.of(device);
      const shape = this.#shape;
      if (place === storage.place) return new DeviceTensor<D>(storage.retain(), shape);
      const destination = { place, type: { dtype: storage.dtype, shape } };
      return place.connection.activity.perform(
        undefined,
        async () => new DeviceTensor<D>(await transfer({ storage, shape }, destination, signal)),
      );
    });
  }

  toBuffer(options?: AbortOptions): Promise<Buffer> {
    return useHandle(this, options, async (storage: Storage, signal) => {
      const shape = this.#shape;
      const type = bufferType(byteLengthOf(storage.dtype, elementCount(shape)));
      const destination = { place: storage.place, type };
      return new DeviceBuffer(await transfer({ storage, shape }, destination, signal));
    });
  }
}

/** To a driver, a buffer is a vector of bytes. */
export function bufferType(byteLength: number): { dtype: 'uint8'; shape: readonly number[] } {
  return { dtype: 'uint8', shape: [byteLength] };
}

export class DeviceBuffer extends Handle<Storage> implements Buffer {
  readonly device: Device;
  readonly byteLength: number;
  readonly #shape: readonly number[];

  /** Takes over one of the storage's owners. */
  constructor(storage: Storage) {
    super('buffer', storage);
    this.#shape = storage.shape;
    this.device = storage.place.device;
    this.byteLength = elementCount(storage.shape);
  }

  static is(value: unknown): value is DeviceBuffer {
    return typeof value === 'object' && value !== null && #shape in value;
  }

  read(options?: ReadOptions<Uint8Array>): Promise<Uint8Array> {
    return useHandle(this, options, (storage: Storage, signal) =>
      download({ storage, shape: this.#shape }, options, signal),
    ) as Promise<Uint8Array>;
  }

  toTensor<D extends DType>(
    dtype: D,
    shape: readonly number[],
    options?: AbortOptions & { readonly byteOffset?: number },
  ): Promise<Tensor<D>> {
    return useHandle(this, options, async (storage: Storage, signal) => {
      const type = {
        dtype: checkDType(dtype, 'the tensor'),
        shape: checkShape(shape, 'the tensor'),
      };
      const byteOffset = options?.byteOffset ?? 0;
      if (!isSize(byteOffset)) {
        throw invalidArgument('byteOffset', 'a non-negative integer', byteOffset);
      }
      const needed = byteLengthOf(dtype, elementCount(type.shape));
      const available = elementCount(storage.shape);
      if (byteOffset + needed > available) {
        throw new TensorportError(
          'INVALID_ARGUMENT',
          `${formatType(type)} needs ${needed} bytes from offset ${byteOffset}, but the buffer has ${available}.`,
        );
      }
      const view = { storage, shape: storage.shape };
      const destination = { place: storage.place, type, byteOffset };
      return new DeviceTensor<D>(await transfer(view, destination, signal));
    });
  }
}

/**
 * A new handle on a prefix of each axis of `tensor`'s storage, with no copy. This is how a result
 * that was computed with padding gets its true shape. Without `shape`, it covers all the storage.
 * @public
 */
export function viewOf<D extends DType>(tensor: Tensor<D>, shape?: readonly number[]): Tensor<D> {
  const { storage } = DeviceTensor.view(tensor, 'the tensor');
  const sizes = shape ? checkShape(shape, 'the view') : storage.shape;
  const fits = sizes.every((size, axis) => size <= (storage.shape[axis] as number));
  if (sizes.length !== storage.shape.length || !fits) {
    throw invalidArgument('the view', `within ${formatShape(storage.shape)}`, shape);
  }
  return new DeviceTensor(storage.retain(), sizes);
}

/**
 * A tensor of zeros that shares its memory with nothing, so that a run that it is donated to may overwrite it.
 * On cpu, a large one is resident only where it has been written.
 * @public
 */
export function zerosOn(device: Device, { dtype, shape }: TensorType): Promise<Tensor> {
  const place = Place.of(device);
  return place.connection.activity.perform(undefined, async (signal) => {
    const type = { dtype, shape: checkShape(shape, 'the tensor') };
    checkSupported(place, dtype);
    return new DeviceTensor(await allocateZeros(place, type, signal));
  });
}

/**
 * A tensor that takes over an allocation of the device's driver, for a backend's own methods. Pass
 * `isShared` if anything else can see that memory, so that no run overwrites it, and `shape` if the
 * allocation has padding. Its `backing` is the file that it shares, or that it was copied from.
 * @public
 */
export function adoptTensor(
  device: Device,
  tensor: DriverTensor<unknown> & Backed,
  { isShared, shape }: { readonly isShared?: boolean; readonly shape?: readonly number[] } = {},
): Tensor {
  const type = { dtype: tensor.dtype, shape: Object.freeze(tensor.shape) };
  const storage = new Storage(Place.of(device), type, tensor.allocation);
  const { backing } = tensor;
  // Whatever else sees the memory has counted it.
  if (isShared) storage.charge.waive();
  return new DeviceTensor(isShared ? storage.alias(backing) : storage.copiedFrom(backing), shape);
}

/**
 * The allocation under one of `client`'s tensors, with any padding, for a backend's own methods. It
 * is valid until the tensor is disposed, so hold a clone while work on it is in flight.
 * @public
 */
export function allocationOf(tensor: Tensor, client: Client): DriverTensor<unknown> & Backed {
  const { place, dtype, shape, allocation, backing } = DeviceTensor.view(
    tensor,
    'the tensor',
  ).storage;
  if (place.device.client === client) return { dtype, shape, allocation, backing };
  throw new TensorportError('INVALID_ARGUMENT', 'the tensor belongs to another client.', {
    fix: 'Move it with tensor.to(device).',
  });
}

/**
 * Like `adoptTensor`, for a buffer.
 * @public
 */
export function adoptBuffer(device: Device, allocation: unknown, byteLength: number): Buffer {
  return new DeviceBuffer(new Storage(Place.of(device), bufferType(byteLength), allocation));
}

/**
 * What is under a tensor or a buffer of any client, or undefined if `value` is neither. For a
 * backend that can tell its own allocations. It is valid until `value` is disposed. `isAliased` says
 * that something else sees its memory, as when it is borrowed.
 * @public
 */
export function storageOf(
  value: unknown,
  subject: string,
): (DriverTensor<unknown> & { readonly isAliased: boolean }) | undefined {
  if (!(DeviceTensor.is(value) || DeviceBuffer.is(value))) return undefined;
  return Handle.open<Storage>(value, subject);
}
