import { Charge } from '../budget/charge.js';
import type { DriverTensor } from '../driver.js';
import { DTYPES, type DType } from '../dtypes.js';
import { TensorportError } from '../errors.js';
import type { Backing } from '../host/backing.js';
import { elementCount, type TensorType } from '../shape.js';
import type { Connection } from './connection.js';
import type { Place } from './device.js';
import { Shared } from './shared.js';
import { SharedCharge } from './usage.js';

/** V8's own collections keep up with forgotten tensors that are smaller. */
const LARGE_BYTES = 4096;

/** One allocation of a driver's, shared by the tensors and the runs that use it. */
export class Storage extends Shared implements DriverTensor<unknown> {
  readonly dtype: DType;
  readonly shape: readonly number[];
  /** Set once its memory is also seen through another allocation, which rules out overwriting it. */
  isAliased = false;
  /** The file that it lies in, if it is borrowed from one. */
  backing: Backing | undefined;

  /** Takes over `charge`, which for borrowed memory is its lender's. */
  constructor(
    readonly place: Place,
    type: TensorType,
    readonly allocation: unknown,
    readonly charge = new Charge(
      place.description.hasHostMemory ? storedByteLength(place, type) : 0,
    ),
  ) {
    super(place.connection, account(place, type, allocation, charge));
    this.dtype = type.dtype;
    this.shape = type.shape;
  }

  get isLarge(): boolean {
    return this.charge.byteLength >= LARGE_BYTES;
  }

  alias(backing: Backing | undefined = this.backing): this {
    this.isAliased = true;
    this.backing = backing;
    // The system takes a file's pages back when it needs them.
    if (backing) this.charge.waive();
    return this;
  }

  /** For a finished copy: throws, and releases it, if the file that it came from has changed. */
  copiedFrom(backing: Backing | undefined): this {
    try {
      backing?.check();
      return this;
    } catch (error) {
      this.release();
      throw error;
    }
  }

  /** The same for a copy that may still be under way. */
  async copyingFrom(backing: Backing | undefined): Promise<this> {
    if (backing) await untilWritten(this.connection, [this]);
    return this.copiedFrom(backing);
  }
}

/** Resolves once the work that fills these has read its sources. Its failure shows at their use. */
export async function untilWritten(
  { driver }: Connection,
  tensors: readonly DriverTensor<unknown>[],
): Promise<void> {
  await Promise.allSettled(tensors.map(({ allocation }) => driver.memory.ready?.(allocation)));
}

/** Adds an allocation to its device's usage, and returns the function that frees it. */
function account(place: Place, type: TensorType, allocation: unknown, charge: Charge): () => void {
  const { usage } = place;
  const { memory } = place.connection.driver;
  const byteLength = charge instanceof SharedCharge ? 0 : storedByteLength(place, type);
  usage.add(byteLength);
  return () => {
    usage.add(-byteLength);
    charge.release();
    memory.release(allocation);
  };
}

/** A logical shape over storage that may be larger. The data is a prefix of each axis. */
export interface View {
  readonly storage: Storage;
  readonly shape: readonly number[];
}

/** The width of one element on the device. */
export function storedBits(place: Place, dtype: DType): number {
  const { bits } = DTYPES[dtype];
  return place.connection.driver.memory.narrowLayout === 'packed' ? bits : Math.max(bits, 8);
}

export function storedByteLength(place: Place, { dtype, shape }: TensorType): number {
  return Math.ceil(elementCount(shape) * (storedBits(place, dtype) / 8));
}

export function checkSupported(place: Place, dtype: DType): void {
  const { backend, dtypes } = place.connection.driver;
  if (dtypes.includes(dtype)) return;
  throw new TensorportError(
    'UNSUPPORTED',
    `the ${backend} client has no ${dtype} tensors. It has ${dtypes.join(', ')}.`,
  );
}
