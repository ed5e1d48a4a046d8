import type { DType, Tensor } from '@tensorport/core';
import { bytesOf } from '@tensorport/core/backend';
import { decode } from '../ir/literal.js';
import type { Fact } from '../ir/scope.js';
import type { Sequence } from './sequence.js';
import { Texts } from './texts.js';

/** A value of the graph during one run: on the device, known to JavaScript, or both. */
export interface Slot {
  readonly dtype: DType;
  readonly shape: readonly number[];
  readonly tensor?: Tensor;
  elements?: readonly Fact[];
  /** Present in the place of a tensor. `dtype` is then that of its items. */
  readonly sequence?: Sequence;
  /** Set for an optional that holds nothing. Any other is just what it holds. */
  readonly isEmptyOptional?: true;
}

export const EMPTY_OPTIONAL: Slot = { dtype: 'bool', shape: [], isEmptyOptional: true };

/** Gives up what a slot holds. */
function release(slot: Slot | undefined): void {
  slot?.tensor?.dispose();
  slot?.sequence?.dispose();
}

/** The values that one run carries from a stage to the next, by name. It owns their tensors. */
export class Frame implements Disposable {
  readonly #slots = new Map<string, Slot>();

  /** `texts` numbers the run's strings. */
  constructor(readonly texts: Texts = new Texts()) {}

  get(name: string): Slot {
    return this.#slots.get(name) as Slot;
  }

  set(name: string, slot: Slot): void {
    release(this.#slots.get(name));
    this.#slots.set(name, slot);
  }

  /** Takes over `tensor`. */
  hold(name: string, tensor: Tensor): void {
    this.set(name, { dtype: tensor.dtype, shape: tensor.shape, tensor });
  }

  /** Holds the value in `slot`, which stays with its own frame too. */
  share(name: string, slot: Slot): void {
    const { tensor, sequence } = slot;
    if (tensor) this.set(name, { ...slot, tensor: tensor.clone() });
    else this.set(name, sequence ? { ...slot, sequence: sequence.clone() } : { ...slot });
  }

  /** Removes a value, which the caller then owns. */
  take(name: string): Slot {
    const slot = this.get(name);
    this.#slots.delete(name);
    return slot;
  }

  tensor(name: string): Tensor {
    return this.get(name).tensor as Tensor;
  }

  /** Brings a value's elements to JavaScript. */
  async read(name: string, signal: AbortSignal | undefined): Promise<void> {
    const slot = this.get(name);
    if (slot.elements) return;
    const bytes = bytesOf(await this.tensor(name).read({ signal }));
    slot.elements = decode({ dtype: slot.dtype, shape: slot.shape, bytes });
  }

  /** Disposes every value but those with these names. */
  keepOnly(names: ReadonlySet<string>): void {
    for (const [name, slot] of this.#slots) {
      if (names.has(name)) continue;
      release(slot);
      this.#slots.delete(name);
    }
  }

  [Symbol.dispose](): void {
    for (const slot of this.#slots.values()) release(slot);
    this.#slots.clear();
  }
}
