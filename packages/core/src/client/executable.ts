import type { AbortOptions, Device, Executable, RunOptions, Tensor, TensorSpec } from '../api.js';
import { signalOf } from '../async/abort.js';
import { Admission } from '../budget/admission.js';
import { demandRoom } from '../budget/charge.js';
import type { DriverOutput, Perform } from '../driver.js';
import { invalidArgument, TensorportError } from '../errors.js';
import type { Backing } from '../host/backing.js';
import type { HostTensor } from '../host/host-tensor.js';
import { seal } from '../saved/envelope.js';
import { checkDonation, disposeDonation } from './donation.js';
import type { Inputs } from './inputs.js';
import type { LoadedProgram } from './loaded-program.js';
import { Handle, useHandle } from './shared.js';
import { Storage, untilWritten } from './storage.js';
import { DeviceTensor } from './tensor.js';
import { SharedCharge } from './usage.js';

type Values = readonly (Tensor | HostTensor)[];

export class DeviceExecutable extends Handle<LoadedProgram> implements Executable {
  readonly inputs: readonly TensorSpec[];
  readonly outputs: readonly TensorSpec[];
  readonly devices: readonly Device[];

  /** Takes over one of the program's owners. */
  constructor(program: LoadedProgram) {
    super('executable', program);
    this.inputs = program.inputs;
    this.outputs = program.outputs;
    this.devices = Object.freeze(program.places.map(({ device }) => device));
    const perform: Perform = (options, work) =>
      useHandle(this, options, (_: LoadedProgram, signal) => work(signal));
    Object.assign(this, program.executable.members?.(perform));
  }

  run(values: Values, options?: RunOptions): Promise<Tensor[] & Disposable> {
    return this.#start(options, (program, signal) =>
      runQueued(program, accept(program, values, options), signal),
    );
  }

  runAcross(lists: readonly Values[], options?: RunOptions): Promise<Tensor[][] & Disposable> {
    return this.#start(options, (program, signal) =>
      runAcrossQueued(program, acceptEach(program, lists, options), signal),
    );
  }

  runSync(values: Values, options?: RunOptions): Tensor[] & Disposable {
    let inputs: Inputs | undefined;
    try {
      const program = Handle.open<LoadedProgram>(this);
      const signal = signalOf(options);
      inputs = accept(program, values, options);
      if (inputs.isPadded) inputs.cropSync();
      const backings = program.backingsFor(inputs);
      checkAll(backings);
      demandRoom(program.job(inputs));
      const outputs = program.executable.runSync(program.request(inputs, signal));
      return checked(backings, wrap(inputs, outputs));
    } finally {
      inputs?.release();
      disposeDonation(options);
    }
  }

  serialize(options?: AbortOptions): Promise<Uint8Array> {
    return useHandle(this, options, (program: LoadedProgram, signal) =>
      program.connection.compiles.run(signal, () =>
        seal(program.connection.driver, program.executable, signal),
      ),
    );
  }

  #start<T>(
    options: RunOptions | undefined,
    work: (program: LoadedProgram, signal: AbortSignal | undefined) => Promise<T>,
  ): Promise<T> {
    try {
      const program = Handle.open<LoadedProgram>(this);
      return program.connection.activity.perform(options, (signal) => work(program, signal));
    } catch (error) {
      return Promise.reject(error);
    } finally {
      disposeDonation(options);
    }
  }
}

function accept(program: LoadedProgram, values: Values, options: RunOptions | undefined): Inputs {
  if (program.places.length > 1) {
    const detail = `the program runs on ${program.places.length} devices, but got inputs for one.`;
    throw new TensorportError('INVALID_ARGUMENT', detail, { fix: 'Call runAcross.' });
  }
  if (Array.isArray(values)) checkDonation(options, values);
  const inputs = program.accept(values);
  disposeDonation(options);
  return inputs;
}

async function runQueued(
  program: LoadedProgram,
  inputs: Inputs,
  signal: AbortSignal | undefined,
): Promise<Tensor[] & Disposable> {
  let admission: Admission | undefined;
  program.retain();
  try {
    if (inputs.isPadded) await inputs.crop(signal);
    const backings = program.backingsFor(inputs);
    checkAll(backings);
    admission = new Admission(program.job(inputs));
    const outputs = await admission.runIn(
      program.connection.runsOn(inputs.place.index),
      signal,
      () => program.executable.run(program.request(inputs, signal)),
    );
    if (backings.length > 0) await untilWritten(program.connection, outputs);
    return checked(backings, wrap(inputs, outputs));
  } finally {
    admission?.end();
    inputs.release();
    program.release();
  }
}

function acceptEach(
  program: LoadedProgram,
  lists: readonly Values[],
  options: RunOptions | undefined,
): Inputs[] {
  const count = Math.max(program.places.length, 1);
  if (!Array.isArray(lists) || lists.length !== count) {
    throw invalidArgument('inputs', `an array of ${count} lists, one for each device`, lists);
  }
  checkDonation(options, lists.filter(Array.isArray).flatMap(Object.values));
  const accepted: Inputs[] = [];
  try {
    for (const values of lists) accepted.push(program.accept(values, accepted.length));
  } catch (error) {
    for (const inputs of accepted) inputs.release();
    throw error;
  }
  disposeDonation(options);
  return accepted;
}

async function runAcrossQueued(
  program: LoadedProgram,
  lists: readonly Inputs[],
  signal: AbortSignal | undefined,
): Promise<Tensor[][] & Disposable> {
  let admission: Admission | undefined;
  const { executable } = program.retain();
  try {
    for (const inputs of lists) if (inputs.isPadded) await inputs.crop(signal);
    const backings = lists.flatMap((inputs) => program.backingsFor(inputs));
    checkAll(backings);
    // One queue takes all runs on several devices, so that each device sees them in the same order.
    const queue = program.connection.runsOn(lists.length > 1 ? 0 : (lists[0]?.place.index ?? 0));
    admission = new Admission(program.job(lists[0] as Inputs));
    const outputs = await admission.runIn(queue, signal, () => {
      const requests = lists.map((inputs) => program.request(inputs, signal));
      if (executable.runAcross && requests.length > 1) return executable.runAcross(requests);
      return Promise.all(requests.map((request) => executable.run(request)));
    });
    if (backings.length > 0) await untilWritten(program.connection, outputs.flat());
    const tensors = lists.map((inputs, at) => wrap(inputs, outputs[at] ?? []));
    return checked(backings, disposableTogether(tensors));
  } finally {
    admission?.end();
    for (const inputs of lists) inputs.release();
    program.release();
  }
}

function checkAll(backings: readonly Backing[]): void {
  for (const backing of backings) backing.check();
}

/** Throws, and disposes `outputs`, if a file that their run has read has changed. */
function checked<T extends Disposable>(backings: readonly Backing[], outputs: T): T {
  try {
    checkAll(backings);
    return outputs;
  } catch (error) {
    outputs[Symbol.dispose]();
    throw error;
  }
}

function wrap(inputs: Inputs, outputs: readonly DriverOutput<unknown>[]): Tensor[] & Disposable {
  const { place } = inputs;
  const tensors = outputs.map((output) => {
    if (output.overwrites !== undefined) inputs.releaseOne(output.overwrites);
    Object.freeze(output.shape);
    const charge = output.shares && SharedCharge.of(place.usage, output.shares);
    return new DeviceTensor(new Storage(place, output, output.allocation, charge));
  });
  return disposableTogether(tensors);
}

/**
 * Gives an array or a record a hidden `Symbol.dispose` that disposes the tensors in it.
 * @public
 */
export function disposableTogether<T extends object>(tensors: T): T & Disposable {
  return Object.defineProperty(tensors, Symbol.dispose, DISPOSE_ALL) as T & Disposable;
}

const DISPOSE_ALL: PropertyDescriptor = {
  value(this: Disposable[] | Record<string, Disposable>): void {
    for (const tensor of Array.isArray(this) ? this : Object.values(this))
      tensor?.[Symbol.dispose]?.();
  },
};
