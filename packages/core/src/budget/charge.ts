import { TensorportError } from '../errors.js';
import { noteUse } from '../host/memory-limit.js';
import { reclaim } from './garbage.js';
import { add, BYTES, forgetEndedThreads, others, own } from './ledger.js';

/** Host memory that something is about to take. */
export interface Need {
  readonly byteLength: number;
  /** The most that the process may have, as the client that asks knows it. */
  readonly limit: number;
  /** How errors name what needs it. */
  readonly subject: string;
}

/** Host memory in use. It counts until the last of its holders has released it. */
export class Charge {
  #holders = 1;
  #byteLength: number;

  constructor(byteLength: number) {
    this.#byteLength = byteLength;
    add(BYTES, byteLength);
  }

  get byteLength(): number {
    return this.#byteLength;
  }

  /** Stops counting it, or a part of it. */
  waive(byteLength: number = this.#byteLength): void {
    this.grow(-Math.min(byteLength, this.#byteLength));
  }

  /** Counts more, or less if `byteLength` is negative. */
  protected grow(byteLength: number): void {
    this.#byteLength += byteLength;
    add(BYTES, byteLength);
  }

  retain(): this {
    this.#holders++;
    return this;
  }

  release(): void {
    if (--this.#holders === 0) this.end();
  }

  protected end(): void {
    this.waive();
  }
}

export function fits(byteLength: number, limit: number): boolean {
  const total = own(BYTES) + others(BYTES) + byteLength;
  if (total <= limit) noteUse(total, limit);
  return total <= limit;
}

/** For what cannot wait: throws `OUT_OF_MEMORY` unless there is room now, with all garbage freed. */
export function demandRoom(need: Need | undefined): void {
  if (!need) return;
  const { byteLength, limit } = need;
  if (fits(byteLength, limit)) return;
  if (byteLength <= limit) freeForgotten(false);
  if (!fits(byteLength, limit)) throw refusal(need);
}

export function freeForgotten(isLastTry: boolean): void {
  forgetEndedThreads();
  reclaim(isLastTry);
}

export function refusal({ byteLength, limit, subject }: Need): TensorportError {
  const used = own(BYTES) + others(BYTES);
  return new TensorportError(
    'OUT_OF_MEMORY',
    `${subject} needs ${byteLength} bytes, but this process can have ${limit}, of which ${used} are in use.`,
    { fix: 'Dispose the tensors that you are done with, or send less at once.' },
  );
}
