import { memoryLimit } from '../host/memory-limit.js';
import { withRoom } from './admission.js';
import { Charge, demandRoom } from './charge.js';
import { Watch } from './garbage.js';

/**
 * Host memory outside tensors, such as a model's copy of its weights. It counts towards the process's limit
 * until it is released or becomes garbage, and for as long as a tensor borrows from it.
 * @public
 */
export class HeldMemory implements Disposable {
  /** @internal */
  readonly charge: Charge;
  readonly #watch: Watch;

  /** Throws `OUT_OF_MEMORY`, about `subject`, unless there is room now. */
  static take(byteLength: number, subject: string): HeldMemory {
    demandRoom({ byteLength, subject, limit: memoryLimit() });
    return new HeldMemory(byteLength);
  }

  /** Like `take`, but it waits for room as a run does. */
  static wait(
    byteLength: number,
    subject: string,
    signal: AbortSignal | undefined,
  ): Promise<HeldMemory> {
    const job = { byteLength, subject, limit: memoryLimit(), spareBytes: 0, goesFirst: false };
    return withRoom(job, signal, async () => new HeldMemory(byteLength));
  }

  private constructor(byteLength: number) {
    this.charge = new Charge(byteLength);
    this.#watch = new Watch(this, this.charge);
  }

  /** Notes that so many of its bytes have left memory. */
  shrink(byteLength: number): void {
    this.charge.waive(byteLength);
  }

  [Symbol.dispose](): void {
    this.#watch.end();
  }
}
