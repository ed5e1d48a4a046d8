import { withRoom } from '../budget/admission.js';
import { byteLengthOf, DTYPES } from '../dtypes.js';
import { bytesOf } from '../host/arrays.js';
import { elementCount, sameShape, type TensorType } from '../shape.js';
import { storeLease } from './borrow.js';
import type { Place } from './device.js';
import { download } from './download.js';
import { checkSupported, Storage, storedBits, type View } from './storage.js';
import { allocating, isStoredAsIs, uploadPaced } from './upload.js';

/** Where a view's bytes go, and as what. */
export interface Destination {
  readonly place: Place;
  readonly type: TensorType;
  /** Where to start, in a view of plain bytes. */
  readonly byteOffset?: number;
}

/** Makes dense storage from a view's bytes: on the same memory if it can, or else through a copy. */
export async function transfer(
  view: View,
  destination: Destination,
  signal: AbortSignal | undefined,
): Promise<Storage> {
  const { place, type, byteOffset = 0 } = destination;
  checkSupported(place, type.dtype);
  view.storage.backing?.check();
  const shared =
    hasSameLayout(view, destination) && (await share(view.storage, destination, signal));
  if (shared) return shared;
  const { storage } = view;
  const isPlainCopy = storage.dtype === type.dtype && sameShape(storage.shape, type.shape);
  const { memory } = place.connection.driver;
  if (isPlainCopy && storage.connection === place.connection && memory.copy) {
    return withRoom(allocating(place, type), signal, async () => {
      const copy = new Storage(place, type, await memory.copy?.(storage.allocation, place.index));
      return copy.copyingFrom(storage.backing);
    });
  }

  const byteLength = byteLengthOf(type.dtype, elementCount(type.shape));
  const range = view.storage.dtype === 'uint8' ? { offset: byteOffset, length: byteLength } : {};
  const bytes = bytesOf(await download(view, range, signal));
  return uploadPaced(place, { ...type, bytes }, signal);
}

function hasSameLayout({ storage, shape }: View, { place, type }: Destination): boolean {
  if (!sameShape(shape, storage.shape)) return false;
  const bits = storedBits(storage.place, storage.dtype);
  if (storage.dtype === type.dtype) return bits === storedBits(place, type.dtype);
  // A last byte that is only partly used may have any bits after its elements.
  if ((elementCount(shape) * bits) % 8 !== 0) return false;
  return bits === DTYPES[storage.dtype].bits && isStoredAsIs(place, type.dtype);
}

async function share(
  source: Storage,
  destination: Destination,
  signal: AbortSignal | undefined,
): Promise<Storage | undefined> {
  const { place, type, byteOffset = 0 } = destination;
  const lender = source.connection.driver.memory;
  await lender.ready?.(source.allocation);
  const lease = lender.exportLease?.(source.allocation);
  if (!lease) return undefined;
  const lent = { lease, byteOffset, backing: source.backing, charge: source.charge };
  const storage = await storeLease(place, type, lent, 'if-needed', signal);
  if (storage?.isAliased) source.alias();
  return storage;
}
