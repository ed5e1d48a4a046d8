// Outputs whose data stays on the device until JavaScript asks for it.

import type { Tensor as DeviceTensor } from '@tensorport/core';
import { allocateBytes, arrayOver, elementCount } from '@tensorport/core/backend';
import type { Tensor } from 'onnxruntime-common';
import type { Realm } from './realm.js';

/** What the app did last with one of a session's outputs, and so will likely do with the next. */
export interface Habit {
  /** Undefined until it has fed or read one. */
  isFed: boolean | undefined;
  /** Set once one has been copied for it, which it may have had no use for. */
  wasOffered?: true;
}

/** Counts the outputs that are on the device, forgotten ones too. Each of them refers to it. */
export interface Tally {
  count: number;
}

/** The data of one output: on the device at first, and then an array, never both. */
class Residence {
  readonly #realm: Realm;
  readonly #habit: Habit;
  #tally: Tally | undefined;
  #native: DeviceTensor | undefined;
  #data: Tensor.DataType | undefined;

  constructor(realm: Realm, native: DeviceTensor, habit: Habit, tally: Tally) {
    this.#realm = realm;
    this.#native = native;
    this.#habit = habit;
    this.#tally = tally;
    tally.count++;
  }

  get native(): DeviceTensor | undefined {
    return this.#native;
  }

  get data(): Tensor.DataType | undefined {
    if (this.#native) this.#accept(this.#native, this.#native.readSync());
    return this.#data;
  }

  /** Whoever has the array may write into it, so the device's copy no longer counts. */
  set data(data: Tensor.DataType | undefined) {
    this.#data = data;
    this.#native?.dispose();
    this.#native = undefined;
    if (this.#tally) this.#tally.count--;
    this.#tally = undefined;
  }

  /** Brings the data over without blocking. */
  async fetch(): Promise<void> {
    const array = await this.#native?.read();
    // It may have been read or disposed meanwhile.
    if (array && this.#native) this.#accept(this.#native, array);
  }

  #accept(native: DeviceTensor, array: ArrayBufferView): void {
    this.#habit.isFed = false;
    this.data = this.#realm.tensorOver(native, array).data;
  }
}

const RESIDENCE = Symbol('residence');

interface Resident extends Tensor {
  readonly [RESIDENCE]: Residence;
}

const NO_BYTES = allocateBytes(0);

const HIDDEN = { writable: true, configurable: true, enumerable: false } as const;

/**
 * onnxruntime-common keeps the data in the field `cpuData`, which all of its methods go through, and which
 * `JSON.stringify`, `structuredClone` and libraries read directly. `dispose` assigns to it.
 */
const MEMBERS: PropertyDescriptorMap = {
  cpuData: {
    enumerable: true,
    configurable: true,
    get(this: Resident) {
      return this[RESIDENCE].data;
    },
    set(this: Resident, data: Tensor.DataType | undefined) {
      this[RESIDENCE].data = data;
    },
  },
  getData: {
    ...HIDDEN,
    async value(this: Resident) {
      await this[RESIDENCE].fetch();
      return this.data;
    },
  },
};

/** A Tensor like any other on the CPU, which takes over `native` and reads it when it must. */
export function residentTensor(
  realm: Realm,
  native: DeviceTensor,
  habit: Habit,
  tally: Tally,
): Tensor {
  const { dtype, shape } = native;
  const tensor = realm.tensorOver({ dtype, shape: [0] }, arrayOver(dtype, NO_BYTES));
  Object.assign(tensor, { dims: realm.listOf(shape), size: elementCount(shape) });
  Object.defineProperty(tensor, RESIDENCE, { value: new Residence(realm, native, habit, tally) });
  return Object.defineProperties(tensor, MEMBERS);
}

/** Has the first use of the data of a copied output count as a read. */
export function watchForRead(tensor: Tensor, habit: Habit): void {
  let data: unknown = Reflect.get(tensor, 'cpuData');
  habit.wasOffered = true;
  Object.defineProperty(tensor, 'cpuData', {
    enumerable: true,
    configurable: true,
    get() {
      habit.isFed ??= false;
      return data;
    },
    set(given: unknown) {
      data = given;
    },
  });
}

/** What stands behind `tensor`, if its data is still on a device. It stays the Tensor's own. */
export function nativeOf(tensor: Tensor): DeviceTensor | undefined {
  const native = (tensor as Partial<Resident> | null)?.[RESIDENCE]?.native;
  // Transformers.js reshapes a Tensor by assigning to its `dims`.
  if (!native || native.dtype !== tensor.type) return undefined;
  const { shape } = native;
  const isUnchanged =
    shape.length === tensor.dims?.length && shape.every((size, axis) => size === tensor.dims[axis]);
  return isUnchanged ? native : undefined;
}
