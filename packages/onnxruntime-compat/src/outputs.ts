import type { Tensor as DeviceTensor, TensorSpec } from '@tensorport/core';
import { byteLengthOf, elementCount, fitsType, quote } from '@tensorport/core/backend';
import type { ModelValue } from '@tensorport/onnx';
import type { Tensor } from 'onnxruntime-common';
import { copyFor, fillText, isOnDevice } from './other-values.js';
import type { Realm } from './realm.js';
import { type Habit, residentTensor, type Tally, watchForRead } from './resident.js';
import type { ClientShare } from './shared-clients.js';
import { fill } from './tensors.js';

/** Keeping less on the device takes more time and memory than a copy does. */
const LEAST_RESIDENT_BYTES = 4096;

/** Reading this much holds the event loop for a millisecond or two. */
const QUICK_READ_BYTES = 4 * 2 ** 20;

/** For each output that was copied, though it could have stayed. */
const habits = new WeakMap<Tensor, Habit>();

/** Has later outputs like `feed` stay on the device, if it is an output. */
export function noteFed(feed: Tensor): void {
  const habit = habits.get(feed);
  if (habit) habit.isFed = true;
}

// Nobody is left to hear of a failure.
const unreachable = new FinalizationRegistry<ClientShare>((share) =>
  share.release().catch(() => {}),
);

/**
 * Makes Tensors of a session's outputs. One that will likely be fed to a run, or never be used, stays on the
 * device, and any other is read at once, off the event loop.
 */
export class Outputs {
  readonly #realm: Realm;
  readonly #share: ClientShare;
  readonly #inputs: readonly TensorSpec[];
  readonly #habits = new Map<string, Habit>();
  #residents: Tally = { count: 0 };

  /** Takes over `share`. */
  constructor(realm: Realm, share: ClientShare, inputs: readonly TensorSpec[]) {
    this.#realm = realm;
    this.#share = share;
    this.#inputs = inputs;
  }

  /** As in onnxruntime-node, the result has data of its own even if `target` is filled too. */
  async tensorFor(
    name: string,
    output: ModelValue,
    target: Tensor | null | undefined,
  ): Promise<Tensor> {
    if (!isOnDevice(output)) {
      if (target && output && 'dtype' in output) fillText(target, output, `output ${quote(name)}`);
      return (await copyFor(this.#realm, output)) as Tensor;
    }
    if (target) await fill(target, output, `output ${quote(name)}`);
    const byteLength = byteLengthOf(output.dtype, elementCount(output.shape));
    if (byteLength < LEAST_RESIDENT_BYTES)
      return this.#realm.tensorOver(output, await output.read());
    const habit = this.#habitOf(name);
    if (
      habit.isFed ??
      (habit.wasOffered || byteLength <= QUICK_READ_BYTES || this.#fitsAnInput(output))
    ) {
      return residentTensor(this.#realm, output.clone(), habit, this.#residents);
    }
    const tensor = this.#realm.tensorOver(output, await output.read());
    habits.set(tensor, habit);
    if (habit.isFed === undefined) watchForRead(tensor, habit);
    return tensor;
  }

  /**
   * Gives up the client, once no output needs it. Reading the remaining ones instead would also copy
   * every cache that the app has forgotten, and V8 has yet to collect.
   */
  async close(): Promise<void> {
    const residents = this.#residents;
    // The app may keep a session that it has released.
    this.#residents = { count: 0 };
    if (residents.count === 0) await this.#share.release();
    else unreachable.register(residents, this.#share);
  }

  #fitsAnInput(output: DeviceTensor): boolean {
    return this.#inputs.some((input) => fitsType(input, output));
  }

  #habitOf(name: string): Habit {
    const habit = this.#habits.get(name) ?? { isFed: undefined };
    this.#habits.set(name, habit);
    return habit;
  }
}
