import type { TensorSpec } from '../api.js';
import type { Job } from '../budget/waiting.js';
import type { DriverExecutable, MemoryPlan, RunBytes, RunRequest } from '../driver.js';
import { invalidArgument, TensorportError } from '../errors.js';
import type { Backing } from '../host/backing.js';
import { formatType, isSize } from '../shape.js';
import { Place } from './device.js';
import { type Expectation, Inputs } from './inputs.js';
import { Shared } from './shared.js';
import { checkConstants, checkNamedSizes, freezeSpecs, inputName } from './signature.js';
import { type Storage, storedByteLength } from './storage.js';

/** A driver's executable with its bound constants, shared by its handle and its runs. */
export class LoadedProgram extends Shared {
  readonly inputs: readonly TensorSpec[];
  readonly outputs: readonly TensorSpec[];
  /** The devices that each run takes. Empty if it runs on any one. */
  readonly places: readonly Place[];
  /** One for each device of a run. */
  readonly #expectations: readonly Expectation[];
  readonly #sharesNames: boolean;
  /** What the outputs take, leaving out those with a size that only a run decides. */
  readonly #outputBytes: number;
  /** The files that its constants are borrowed from, each once. */
  readonly #backings: readonly Backing[];

  /** Takes over `executable`, and releases it if the constants do not fit it. */
  constructor(
    readonly home: Place,
    readonly executable: DriverExecutable<unknown>,
    readonly constants: readonly Storage[],
    readonly plan: MemoryPlan = { temporaryBytes: 0, aliasedBytes: 0 },
  ) {
    super(home.connection, bind(executable, constants));
    const { devices } = home.device.client;
    this.places = executable.devices?.map((position) => Place.of(devices[position])) ?? [];
    try {
      checkConstantsPlace(this.places, constants[0]?.place);
      this.inputs = freezeSpecs(checkConstants(executable.parameters, constants));
    } catch (error) {
      this.release();
      throw error;
    }
    this.outputs = freezeSpecs(executable.outputs);
    this.#outputBytes = knownByteLength(home, this.outputs);
    this.#backings = [...new Set(constants.flatMap(({ backing }) => backing ?? []))];
    this.#sharesNames = sharesNames(this.inputs);
    const pinned = this.places.length > 0 ? this.places : [constants[0]?.place];
    this.#expectations = pinned.map((place, _, { length }) => ({
      specs: this.inputs,
      names: this.inputs.map((spec) => inputName(spec) + (length > 1 ? ` for ${place}` : '')),
      home: place ?? home,
      isPinned: place !== undefined,
    }));
  }

  get isLarge(): boolean {
    return this.constants.length > 0;
  }

  /** Checks what a caller passed for the run's device at `position`, and takes hold of it. */
  accept(values: unknown, position = 0): Inputs {
    if (!Array.isArray(values)) throw invalidArgument('inputs', 'an array of tensors', values);
    if (values.length !== this.inputs.length) {
      const expected = this.inputs.map(formatType).join(', ');
      throw new TensorportError(
        'INVALID_ARGUMENT',
        `the program takes ${this.inputs.length} inputs (${expected}), but got ${values.length}.`,
      );
    }
    return new Inputs(this.#expectations[position] as Expectation, values);
  }

  /** The files that a run on these inputs reads in place, each once. */
  backingsFor({ views }: Inputs): readonly Backing[] {
    let backings = this.#backings;
    for (const { storage } of views) {
      const { backing } = storage;
      if (backing && !backings.includes(backing)) backings = [...backings, backing];
    }
    return backings;
  }

  /** The job of a run on these inputs, and on their like on each other device. */
  job(inputs: Inputs): Job | undefined {
    const { place } = inputs;
    const { outputBytes, temporaryBytes } =
      this.executable.measureRun?.(this.request(inputs, undefined)) ?? this.#plannedBytes(inputs);
    place.checkRoom(outputBytes, "the run's outputs");
    const count = this.#expectations.length;
    return place.job(count * (outputBytes + temporaryBytes), 'the run', count * outputBytes);
  }

  /** Describes a run that is about to start. */
  request({ place, views }: Inputs, signal: AbortSignal | undefined): RunRequest<unknown> {
    const inputs = views.map(({ storage }) => storage);
    if (this.#sharesNames) {
      checkNamedSizes(
        this.inputs,
        inputs.map(({ shape }) => shape),
      );
    }
    const reusable: number[] = [];
    inputs.forEach((storage, position) => {
      if (isReusable(storage)) reusable.push(position);
    });
    return { device: place.index, inputs, reusable, signal };
  }

  /** What overwriting the inputs saves comes off the temporaries, which may leave those negative. */
  #plannedBytes({ views }: Inputs): RunBytes {
    const { temporaryBytes, aliasedBytes } = this.plan;
    let reusableBytes = 0;
    for (const { storage } of aliasedBytes > 0 ? views : []) {
      if (isReusable(storage)) reusableBytes += storage.charge.byteLength;
    }
    const savedBytes = Math.min(aliasedBytes, reusableBytes);
    return { outputBytes: this.#outputBytes, temporaryBytes: temporaryBytes - savedBytes };
  }
}

/** Whether two open sizes have one name, which a run must then check. */
function sharesNames(specs: readonly TensorSpec[]): boolean {
  const names = specs.flatMap(({ shape }) => shape.filter((size) => typeof size === 'string'));
  return new Set(names).size < names.length;
}

/** What a run alone still owns can never be seen again: donated tensors and copied host data. */
function isReusable(storage: Storage): boolean {
  return storage.ownership.hasOneOwner && !storage.isAliased;
}

/** Takes hold of the constants, and returns the function that frees the executable and them. */
function bind(executable: DriverExecutable<unknown>, constants: readonly Storage[]): () => void {
  const held = constants.map((constant) => constant.retain().ownership);
  return () => {
    executable.release();
    for (const constant of held) constant.release();
  };
}

function knownByteLength(place: Place, specs: readonly TensorSpec[]): number {
  let total = 0;
  for (const { dtype, shape } of specs) {
    if (shape.every(isSize)) total += storedByteLength(place, { dtype, shape });
  }
  return total;
}

function checkConstantsPlace(places: readonly Place[], actual: Place | undefined): void {
  if (!actual || places.every((place) => place === actual)) return;
  throw new TensorportError(
    'INVALID_ARGUMENT',
    `the constants are on ${actual}, but the program runs on ${places.join(', ')}.`,
    { fix: 'Pass them as inputs instead.' },
  );
}
