import { inSlices, paced, SLICE_BYTES, type Steps, UNPACED_ELEMENTS } from '../async/steps.js';
import { withRoom } from '../budget/admission.js';
import { demandRoom } from '../budget/charge.js';
import type { Job } from '../budget/waiting.js';
import type { Draft } from '../driver.js';
import { DTYPES, type DType } from '../dtypes.js';
import { allocateBytes, checkNotTransferred } from '../host/arrays.js';
import { backingOf } from '../host/backing.js';
import type { HostBytes } from '../host/host-tensor.js';
import { getPacked } from '../host/packing.js';
import { elementCount, type TensorType } from '../shape.js';
import type { Place } from './device.js';
import { checkSupported, Storage, storedBits, storedByteLength } from './storage.js';

/** Copies host data to a device before it returns. */
export function upload(place: Place, host: HostBytes): Storage {
  checkSupported(place, host.dtype);
  demandRoom(allocating(place, host));
  const bytes = storedRange(place, host, 0, storedByteLength(place, host));
  const allocation = place.connection.driver.memory.upload(place.index, host, bytes);
  return new Storage(place, host, allocation).copiedFrom(backingOf(host.bytes));
}

/** Copies host data to a device a slice at a time, between turns of the event loop. */
export async function uploadPaced(
  place: Place,
  host: HostBytes,
  signal: AbortSignal | undefined,
): Promise<Storage> {
  if (elementCount(host.shape) <= UNPACED_ELEMENTS) return upload(place, host);
  checkSupported(place, host.dtype);
  const steps = fill(place, host, host.bytes.length);
  return withRoom(allocating(place, host), signal, async () => {
    const draft = await paced(steps, signal);
    return new Storage(place, host, await draft.finish());
  });
}

function* fill(place: Place, host: HostBytes, hostLength: number): Steps<Draft<unknown>> {
  yield;
  const byteLength = storedByteLength(place, host);
  const sliceLength = isStoredAsIs(place, host.dtype) ? SLICE_BYTES : SLICE_BYTES / 8;
  const draft = place.connection.driver.memory.allocate(place.index, host, byteLength);
  try {
    yield* inSlices(byteLength, sliceLength, (start, end) => {
      checkNotTransferred(host.bytes, hostLength);
      draft.write(start, storedRange(place, host, start, end));
    });
    backingOf(host.bytes)?.check();
  } catch (error) {
    draft.discard();
    throw error;
  }
  return draft;
}

export function allocateZeros(
  place: Place,
  type: TensorType,
  signal: AbortSignal | undefined,
): Promise<Storage> {
  const { memory } = place.connection.driver;
  return withRoom(allocating(place, type), signal, async () => {
    const draft = memory.allocate(place.index, type, storedByteLength(place, type));
    return new Storage(place, type, await draft.finish());
  });
}

/** The job of making a new allocation. Throws if it could never fit. */
export function allocating(place: Place, type: TensorType): Job | undefined {
  const byteLength = storedByteLength(place, type);
  place.checkRoom(byteLength, 'the allocation');
  return place.job(byteLength, 'the allocation');
}

/** Whether any host bytes of this dtype are valid on the device as they are. */
export function isStoredAsIs(place: Place, dtype: DType): boolean {
  return dtype !== 'bool' && storedBits(place, dtype) === DTYPES[dtype].bits;
}

/** Bytes `start` to `end` of the tensor as the device stores it. */
function storedRange(place: Place, host: HostBytes, start: number, end: number): Uint8Array {
  const { dtype, bytes } = host;
  if (isStoredAsIs(place, dtype)) {
    return end - start === bytes.length ? bytes : bytes.subarray(start, end);
  }
  const stored = allocateBytes(end - start);
  const { bits } = DTYPES[dtype];
  for (let index = 0; index < stored.length; index++) {
    const element = getPacked(bytes, bits, start + index);
    // The runtimes assume that a bool is 0 or 1: XLA converts a byte of 2 to 2.0.
    stored[index] = dtype === 'bool' ? Math.sign(element) : element;
  }
  return stored;
}
