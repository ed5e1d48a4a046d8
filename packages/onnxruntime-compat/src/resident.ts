// Outputs whose data stays on the device until JavaScript asks for it.

import { inspect, isDeepStrictEqual } from 'node:util';
import type { Tensor as DeviceTensor } from '@tensorport/core';
import { allocateBytes, arrayOver, elementCount } from '@tensorport/core/backend';
import { Tensor } from 'onnxruntime-common';

/** What the app did last with one of a session's outputs, and so will likely do with the next. */
export interface Habit {
  /** Undefined until it has fed or read one. */
  isFed: boolean | undefined;
}

/** Counts the outputs that are on the device, forgotten ones too. Each of them refers to it. */
export interface Tally {
  count: number;
}

/** The data of one output: on the device at first, and then an array, never both. */
class Residence {
  readonly #habit: Habit;
  #tally: Tally | undefined;
  #native: DeviceTensor | undefined;
  #data: Tensor.DataType | undefined;

  constructor(native: DeviceTensor, habit: Habit, tally: Tally) {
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
    this.data = tensorOver(native, array).data;
  }
}

const RESIDENCE = Symbol('residence');

interface Resident extends Tensor {
  readonly [RESIDENCE]: Residence;
}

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
  // Node prints an accessor as `[Getter/Setter]`.
  [inspect.custom]: {
    ...HIDDEN,
    value(this: Resident) {
      return Object.setPrototypeOf({ ...this }, Tensor.prototype);
    },
  },
};

/** A Tensor with the type of `native`, around its elements. */
export function tensorOver({ dtype, shape }: DeviceTensor, array: ArrayBufferView): Tensor {
  return new Tensor(dtype as Tensor.Type, array as Tensor.DataType, [...shape]);
}

/** A Tensor like any other on the CPU, which takes over `native` and reads it when it must. */
export function residentTensor(native: DeviceTensor, habit: Habit, tally: Tally): Tensor {
  const { dtype, shape } = native;
  const tensor = new Tensor(dtype as Tensor.Type, arrayOver(dtype, allocateBytes(0)), [0]);
  Object.assign(tensor, { dims: [...shape], size: elementCount(shape) });
  Object.defineProperty(tensor, RESIDENCE, { value: new Residence(native, habit, tally) });
  return Object.defineProperties(tensor, MEMBERS);
}

/** What stands behind `tensor`, if its data is still on a device. It stays the Tensor's own. */
export function nativeOf(tensor: Tensor): DeviceTensor | undefined {
  const native = (tensor as Partial<Resident> | null)?.[RESIDENCE]?.native;
  // Transformers.js reshapes a Tensor by assigning to its `dims`.
  const isUnchanged =
    native && native.dtype === tensor.type && isDeepStrictEqual(native.shape, tensor.dims);
  return isUnchanged ? native : undefined;
}
