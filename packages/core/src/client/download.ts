import type { ReadOptions } from '../api.js';
import { blocking, paced, SLICE_BYTES, type Steps, UNPACED_ELEMENTS } from '../async/steps.js';
import { withRoom } from '../budget/admission.js';
import { Charge, demandRoom } from '../budget/charge.js';
import { Watch } from '../budget/garbage.js';
import type { Job } from '../budget/waiting.js';
import { type ArrayOf, byteLengthOf, DTYPES, type DType } from '../dtypes.js';
import { invalidArgument } from '../errors.js';
import {
  allocateBytes,
  arrayOver,
  checkArray,
  checkFitsArray,
  checkNotTransferred,
} from '../host/arrays.js';
import { getPacked, setPacked } from '../host/packing.js';
import { elementCount, isSize, sameShape } from '../shape.js';
import { storedBits, type View } from './storage.js';

/** Up to this size, a copy on the event loop is over before a thread would have reported back. */
const INLINE_BYTES = 2 * SLICE_BYTES;

/** A checked read: row-major elements of a view, and the caller's array if there is one. */
interface Selection {
  readonly offset: number;
  readonly length: number;
  readonly byteLength: number;
  readonly into: ArrayOf<DType> | undefined;
  readonly intoBytes: Uint8Array | undefined;
}

/** Copies stored bytes from `byteOffset` on until `target` is full. */
type Fetch = (byteOffset: number, target: Uint8Array) => void;

/** V8 keeps a tiny array on its heap, and moving it off for a driver to fill takes longer than a second copy. */
const relay = new ArrayBuffer(256);

/** Whether `downloadTiny` can read all of the view. */
export function isTiny({ storage, shape }: View): boolean {
  const { bits } = DTYPES[storage.dtype];
  const byteLength = (elementCount(shape) * bits) / 8;
  const isWhole = shape === storage.shape && bits >= 8 && storage.place.description.hasHostMemory;
  return isWhole && byteLength > 0 && byteLength <= relay.byteLength;
}

export function downloadTiny(view: View): ArrayOf<DType> {
  const { array, bits } = DTYPES[view.storage.dtype];
  const byteLength = (elementCount(view.shape) * bits) / 8;
  fetchFromDevice(view)(0, new Uint8Array(relay, 0, byteLength));
  return new array(relay, 0, byteLength / array.BYTES_PER_ELEMENT).slice() as ArrayOf<DType>;
}

export function downloadSync(view: View, options?: ReadOptions<ArrayOf<DType>>): ArrayOf<DType> {
  const selection = select(view, options);
  demandRoom(reading(view, selection));
  return blocking(extract(view, selection, fetchFromDevice(view)));
}

export function download(
  view: View,
  options: ReadOptions<ArrayOf<DType>> | undefined,
  signal: AbortSignal | undefined,
): Promise<ArrayOf<DType>> {
  const selection = select(view, options);
  const job = reading(view, selection);
  if (!job) return copyOut(view, selection, signal);
  return withRoom(job, signal, async () => {
    const array = await copyOut(view, selection, signal);
    if (!selection.into) new Watch(array.buffer, new Charge(selection.byteLength));
    return array;
  });
}

/** The job of a read that takes host memory. A small array is the app's own, like its other objects. */
function reading({ storage }: View, { byteLength, into }: Selection): Job | undefined {
  const { description, connection } = storage.place;
  if (byteLength <= INLINE_BYTES || (into && description.hasHostMemory)) return undefined;
  const limit = connection.memoryLimit;
  return { byteLength, limit, subject: 'the read', spareBytes: 0, goesFirst: true };
}

async function copyOut(
  view: View,
  selection: Selection,
  signal: AbortSignal | undefined,
): Promise<ArrayOf<DType>> {
  const { place, dtype, allocation, shape } = view.storage;
  const { offset, length, byteLength, into } = selection;
  const canHandOver = !into && DTYPES[dtype].bits >= 8 && sameShape(view.shape, shape);
  const prefersThread = canHandOver && byteLength > INLINE_BYTES;
  if (length === 0 || (place.description.hasHostMemory && !prefersThread)) {
    const steps = extract(view, selection, fetchFromDevice(view));
    return length <= UNPACED_ELEMENTS ? blocking(steps) : paced(steps, signal);
  }

  const elementBytes = storedBits(place, dtype) / 8;
  const start = Math.floor(storedIndex(view, offset) * elementBytes);
  const end = Math.ceil((storedIndex(view, offset + length - 1) + 1) * elementBytes);
  const bytes = await place.connection.driver.memory.download(allocation, start, end - start);
  view.storage.backing?.check();
  if (canHandOver) return arrayOver(dtype, bytes);
  const fetch: Fetch = (byteOffset, target) =>
    target.set(bytes.subarray(byteOffset - start, byteOffset - start + target.length));
  return paced(extract(view, selection, fetch), signal);
}

function fetchFromDevice({ storage }: View): Fetch {
  const { memory } = storage.connection.driver;
  return (byteOffset, target) => {
    memory.downloadSync(storage.allocation, byteOffset, target);
    storage.backing?.check();
  };
}

function select(view: View, options: ReadOptions<ArrayOf<DType>> = {}): Selection {
  const { dtype } = view.storage;
  const count = elementCount(view.shape);
  const { into, offset = 0 } = options;
  if (!isSize(offset) || offset > count) {
    throw invalidArgument('offset', `an integer from 0 to ${count}`, offset);
  }
  const { length = count - offset } = options;
  if (!isSize(length) || offset + length > count) {
    throw invalidArgument('length', `an integer from 0 to ${count - offset}`, length);
  }
  const byteLength = byteLengthOf(dtype, length);
  checkFitsArray(byteLength);
  const intoBytes = into === undefined ? undefined : checkArray(into, dtype, length, 'into');
  return { offset, length, byteLength, into, intoBytes };
}

/** Where an element of the view lies in its storage. */
function storedIndex({ storage, shape }: View, index: number): number {
  if (shape === storage.shape) return index;
  let stored = 0;
  let stride = 1;
  let rest = index;
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    const size = shape[axis] as number;
    stored += (rest % size) * stride;
    rest = Math.floor(rest / size);
    stride *= storage.shape[axis] as number;
  }
  return stored;
}

/** How many elements of the view lie side by side in its storage. */
function runLength({ storage, shape }: View): number {
  const padded = shape.findLastIndex((size, axis) => size !== storage.shape[axis]);
  return elementCount(padded > 0 ? shape.slice(padded) : shape);
}

/** Copies the selection out run by run, leaving the padding behind and packing narrow elements. */
function* extract(view: View, selection: Selection, fetch: Fetch): Steps<ArrayOf<DType>> {
  const { place, dtype } = view.storage;
  const { offset, length, byteLength } = selection;
  const target = selection.intoBytes ?? allocateBytes(byteLength);
  const { bits } = DTYPES[dtype];
  const run = runLength(view);
  const slice = bits < 8 ? SLICE_BYTES / 16 : SLICE_BYTES / (bits / 8);

  for (let done = 0; done < length; ) {
    yield;
    checkNotTransferred(target, byteLength);
    const count = Math.min(length - done, run - ((offset + done) % run), slice);
    const from = storedIndex(view, offset + done);
    if (bits < 8) {
      const element = fetchNarrow(fetch, storedBits(place, dtype), from, count);
      for (let index = 0; index < count; index++) {
        setPacked(target, bits, done + index, element(index));
      }
    } else {
      const size = bits / 8;
      const part = count === length ? target : target.subarray(done * size, (done + count) * size);
      fetch(from * size, part);
    }
    done += count;
  }
  // The caller's array may have had bits set past the last element.
  for (let index = length; bits < 8 && index * bits < byteLength * 8; index++) {
    setPacked(target, bits, index, 0);
  }
  return selection.into ?? arrayOver(dtype, target);
}

function fetchNarrow(
  fetch: Fetch,
  bits: number,
  from: number,
  count: number,
): (index: number) => number {
  const perByte = 8 / bits;
  const skipped = from % perByte;
  const bytes = new Uint8Array(Math.ceil((skipped + count) / perByte));
  fetch(Math.floor(from / perByte), bytes);
  return (index) => getPacked(bytes, bits, skipped + index);
}
