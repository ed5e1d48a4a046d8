import type { Client, Tensor, TensorSpec } from '../api.js';
import { TensorportError } from '../errors.js';
import { bytesOf } from '../host/arrays.js';
import { checkHostTensor, type HostBytes } from '../host/host-tensor.js';
import { sameShape } from '../shape.js';
import { Place } from './device.js';
import { downloadSync } from './download.js';
import { checkType, inputName } from './signature.js';
import { Storage, type View } from './storage.js';
import { DeviceTensor } from './tensor.js';
import { transfer } from './transfer.js';
import { upload } from './upload.js';

/** What a run's inputs are checked against. */
export interface Expectation {
  readonly specs: readonly TensorSpec[];
  /** How errors name each input. */
  readonly names: readonly string[];
  /** Where host inputs go when no tensor decides it. */
  readonly home: Place;
  /** True if the run must happen at `home`. */
  readonly isPinned: boolean;
}

/** A run's own hold on its inputs: checked, on one device, and safe from what the caller does next. */
export class Inputs {
  readonly place: Place;
  readonly views: View[] = [];
  readonly #isReleased: boolean[] = [];

  constructor(expectation: Expectation, values: readonly unknown[]) {
    const { specs, names, home, isPinned } = expectation;
    let place = isPinned ? home : undefined;
    const checked = specs.map((spec, position): View | HostBytes => {
      const name = names[position] as string;
      const value = values[position];
      if (!DeviceTensor.is(value)) {
        const host = checkHostTensor(value, name);
        checkType(spec, host);
        return host;
      }
      const view = DeviceTensor.view(value, name);
      place = checkPlace(view.storage.place, place, home, name);
      // XLA compares only byte sizes, so an int32 tensor would be read as float32.
      checkType(spec, { dtype: view.storage.dtype, shape: view.shape });
      return view;
    });

    this.place = place ?? home;
    try {
      for (const input of checked) {
        const storage =
          'bytes' in input ? upload(this.place, input) : holdAt(this.place, input.storage);
        this.views.push({ storage, shape: input.shape });
      }
    } catch (error) {
      this.release();
      throw error;
    }
  }

  get isPadded(): boolean {
    return this.views.some(isPadded);
  }

  /** Replaces each padded input with a dense copy. */
  async crop(signal: AbortSignal | undefined): Promise<void> {
    for (const [position, view] of this.views.entries()) {
      if (!isPadded(view)) continue;
      const type = { dtype: view.storage.dtype, shape: view.shape };
      this.#replace(position, await transfer(view, { place: this.place, type }, signal));
    }
  }

  cropSync(): void {
    for (const [position, view] of this.views.entries()) {
      if (!isPadded(view)) continue;
      const bytes = bytesOf(downloadSync(view));
      const host = { dtype: view.storage.dtype, shape: view.shape, bytes };
      this.#replace(position, upload(this.place, host));
    }
  }

  release(): void {
    for (let at = 0; at < this.views.length; at++) this.releaseOne(at);
  }

  /** Only `release` may follow, which passes over it. */
  releaseOne(position: number): void {
    if (!this.#isReleased[position]) this.views[position]?.storage.release();
    this.#isReleased[position] = true;
  }

  #replace(position: number, storage: Storage): void {
    this.views[position]?.storage.release();
    this.views[position] = { storage, shape: storage.shape };
  }
}

function isPadded({ storage, shape }: View): boolean {
  return !sameShape(shape, storage.shape);
}

/** A hold on `storage` for work at `place`, which `checkPlace` gave for it. */
export function holdAt(place: Place, storage: Storage): Storage {
  if (storage.place === place) return storage.retain();
  const shared = place.connection.driver.memory.share?.(place.index, storage.alias().allocation);
  return new Storage(place, storage, shared).alias(storage.backing);
}

/** The device of `home`'s client that can use the memory of `place` as it is. */
function counterpart(place: Place, home: Place): Place | undefined {
  if (place.connection === home.connection) return place;
  const { addressSpace } = place.description;
  if (addressSpace === undefined) return undefined;
  return home.device.client.devices
    .map(Place.of)
    .find(({ description }) => description.addressSpace === addressSpace);
}

/** The device of `home`'s client for a tensor at `given`. It must be the one settled so far. */
export function checkPlace(
  given: Place,
  settled: Place | undefined,
  home: Place,
  name: string,
): Place {
  const fix = 'Move it with tensor.to(device).';
  const actual = counterpart(given, home);
  if (!actual) {
    throw new TensorportError('INVALID_ARGUMENT', `${name} belongs to another client.`, { fix });
  }
  if (settled && actual !== settled) {
    const detail = `${name} must be on the device ${settled}, but is on ${actual}.`;
    throw new TensorportError('INVALID_ARGUMENT', detail, { fix });
  }
  return actual;
}

/**
 * Checks `values` against `specs`, and gives a new handle on the client's first device for each.
 * Host data is copied before this returns. For code that has work to do before it can call `run`.
 * @public
 */
export function acceptInputs(
  client: Client,
  specs: readonly TensorSpec[],
  values: readonly unknown[],
): Tensor[] {
  const home = Place.of(client.devices[0]);
  home.connection.activity.check();
  const inputs = new Inputs({ specs, names: specs.map(inputName), home, isPinned: true }, values);
  return inputs.views.map(({ storage, shape }) => new DeviceTensor(storage, shape));
}
