import { Charge } from '../budget/charge.js';
import type { DriverOutput } from '../driver.js';

/** What the allocations of one device take. Finalizers hold it, so it leads to no client. */
export class Usage {
  bytesInUse = 0;
  peakBytesInUse = 0;
  readonly shared = new Map<number, SharedCharge>();

  add(byteLength: number): void {
    this.bytesInUse += byteLength;
    this.peakBytesInUse = Math.max(this.peakBytesInUse, this.bytesInUse);
  }
}

/** Memory that grows, and that several allocations lie in. It counts towards their device's usage too. */
export class SharedCharge extends Charge {
  readonly #usage: Usage;
  readonly #key: number;

  /** A hold on the charge for that memory. */
  static of(usage: Usage, memory: NonNullable<DriverOutput<unknown>['shares']>): SharedCharge {
    const charge = usage.shared.get(memory.key)?.retain() ?? new SharedCharge(usage, memory.key);
    charge.grow(memory.byteLength - charge.byteLength);
    return charge;
  }

  private constructor(usage: Usage, key: number) {
    super(0);
    this.#usage = usage;
    this.#key = key;
    usage.shared.set(key, this);
  }

  protected override grow(byteLength: number): void {
    super.grow(byteLength);
    this.#usage.add(byteLength);
  }

  protected override end(): void {
    super.end();
    this.#usage.shared.delete(this.#key);
  }
}
