import { withRoom } from '../budget/admission.js';
import { type Charge, demandRoom } from '../budget/charge.js';
import type { HeldMemory } from '../budget/held-memory.js';
import type { Lease } from '../driver.js';
import { TensorportError } from '../errors.js';
import { type Backing, backingOf } from '../host/backing.js';
import type { HostBytes } from '../host/host-tensor.js';
import { formatType, type TensorType } from '../shape.js';
import type { Place } from './device.js';
import { checkSupported, Storage } from './storage.js';
import { allocating, isStoredAsIs, upload, uploadPaced } from './upload.js';

/**
 * The native memory behind an ArrayBuffer, or why an array that might have had some has none.
 * @public
 */
export type Loan =
  | {
      /** Lends all of the ArrayBuffer's memory. */
      lend(): Lease;
      /** Where the ArrayBuffer starts in its file or allocation, for errors. */
      readonly byteOffset: number;
      /** What counts the memory already. Otherwise each tensor does, unless the memory is a file's. */
      readonly held?: HeldMemory | undefined;
    }
  | { readonly refusal: string };

const loans = new WeakMap<ArrayBufferLike, Loan>();

/**
 * Lets clients borrow arrays over `buffer`, which is a view of memory that an addon owns.
 * @public
 */
export function offerLoan(buffer: ArrayBufferLike, loan: Loan): void {
  loans.set(buffer, loan);
}

/** Uses an array's memory in place if it can. Otherwise it copies, or with `never`, fails. */
export async function borrow(
  place: Place,
  host: HostBytes,
  copy: 'if-needed' | 'never',
  signal: AbortSignal | undefined,
): Promise<Storage> {
  if (host.bytes.length === 0) return upload(place, host);
  checkSupported(place, host.dtype);
  const backing = backingOf(host.bytes);
  backing?.check();
  const loan = loans.get(host.bytes.buffer);
  if (loan && 'lend' in loan && isStoredAsIs(place, host.dtype)) {
    const charge = loan.held?.charge;
    if (!backing && !charge) demandRoom(allocating(place, host));
    const lent = { lease: loan.lend(), byteOffset: host.bytes.byteOffset, backing, charge };
    const storage = await storeLease(place, host, lent, copy, signal);
    if (storage) return storage;
  }
  if (copy === 'if-needed') return uploadPaced(place, host, signal);
  throw new TensorportError(
    'INVALID_ARGUMENT',
    `copy is 'never', but ${formatType(host)} cannot be borrowed: ${refusal(place, host, loan)}.`,
    { fix: "Pass copy: 'if-needed'." },
  );
}

/** Memory that a driver or an addon has lent. */
interface Lent {
  readonly lease: Lease;
  readonly byteOffset: number;
  readonly backing: Backing | undefined;
  /** What counts it already. */
  readonly charge: Charge | undefined;
}

/** Storage in the lent memory, which is then aliased, or else a copy of it, or neither. It ends the lease. */
export async function storeLease(
  place: Place,
  type: TensorType,
  { lease, byteOffset, backing, charge }: Lent,
  copy: 'if-needed' | 'never',
  signal: AbortSignal | undefined,
): Promise<Storage | undefined> {
  const { memory } = place.connection.driver;
  try {
    const allocation = memory.importLease?.(place.index, type, lease, byteOffset);
    if (allocation !== undefined) {
      return new Storage(place, type, allocation, charge?.retain()).alias(backing);
    }
    if (copy === 'never') return undefined;
    return await withRoom(allocating(place, type), signal, async () => {
      const copied = await memory.copyLease?.(place.index, type, lease, byteOffset);
      return copied === undefined
        ? undefined
        : new Storage(place, type, copied).copyingFrom(backing);
    });
  } finally {
    lease.release();
  }
}

function refusal(place: Place, { dtype, bytes }: HostBytes, loan: Loan | undefined): string {
  if (!loan) return 'JavaScript owns its array, and Node cannot pin that';
  if ('refusal' in loan) return loan.refusal;
  if (!isStoredAsIs(place, dtype)) return `the device ${place} stores ${dtype} in another form`;
  const { leaseAlignment = 1 } = place.connection.driver.memory;
  const start = loan.byteOffset + bytes.byteOffset;
  if (!place.description.hasHostMemory || start % leaseAlignment === 0) {
    return `the device ${place} works only in memory of its own`;
  }
  return `it starts at byte ${start}, and the device ${place} needs it aligned to ${leaseAlignment} bytes`;
}
