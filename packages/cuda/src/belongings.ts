import type { Resource } from '@tensorport/core';
import { TensorportError } from '@tensorport/core/backend';

const forgotten = new FinalizationRegistry<Claim>((claim) => claim.dispose());

/** The right to free something once. Finalizers hold it, so it must not lead to its holder. */
export class Claim implements Resource {
  readonly #among: Set<Claim>;
  readonly #noun: string;
  readonly #free: () => void;

  constructor(among: Set<Claim>, noun: string, free: () => void) {
    this.#among = among.add(this);
    this.#noun = noun;
    this.#free = free;
  }

  /** Ends it, at the latest, when `holder` is collected. */
  heldBy(holder: object): this {
    forgotten.register(holder, this, this);
    return this;
  }

  check(): void {
    if (this.#among.has(this)) return;
    throw new TensorportError('DISPOSED', `the ${this.#noun} was disposed.`);
  }

  dispose(): void {
    if (!this.#among.delete(this)) return;
    forgotten.unregister(this);
    this.#free();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

/** The modules, events and pinned arrays that a client takes with it. Core tracks the rest. */
export class Belongings {
  readonly #claims = new Set<Claim>();

  claim(noun: string, free: () => void): Claim {
    return new Claim(this.#claims, noun, free);
  }

  dispose(): void {
    for (const claim of this.#claims) claim.dispose();
  }
}
