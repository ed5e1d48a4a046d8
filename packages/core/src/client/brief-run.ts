// A run of a few milliseconds or less spends much of its time on what longer ones need: a tensor for each input, queues
// and promises. One that is repeated on host arrays of the same types can do without them.

import type { Executable, Tensor } from '../api.js';
import { Admission } from '../budget/admission.js';
import type { Job } from '../budget/waiting.js';
import type { DriverTensor } from '../driver.js';
import { byteLengthOf, DTYPES } from '../dtypes.js';
import { arrayName } from '../host/arrays.js';
import { backingOf } from '../host/backing.js';
import { elementCount, type TensorType } from '../shape.js';
import type { DeviceExecutable } from './executable.js';
import type { LoadedProgram } from './loaded-program.js';
import { Handle } from './shared.js';
import { fitsType } from './signature.js';
import { Storage } from './storage.js';
import { DeviceTensor } from './tensor.js';

/**
 * Runs on an array for each input, and gives the outputs or their promise. It gives nothing, with nothing done, if
 * an array does not fit, the run is large, or it would have to wait. An ordinary run must then take its place.
 * @public
 */
export type BriefRun = (arrays: readonly unknown[]) => Tensor[] | Promise<Tensor[]> | undefined;

/** An image for a classifier fits. */
const MOST_INPUT_BYTES = 1 << 20;
/** For outputs and temporaries. */
const MOST_BYTES = 1 << 25;

/**
 * Prepares runs on inputs of these types, unless the client has no such runs or the inputs are large.
 * @public
 */
export function prepareBriefRun(
  executable: Executable,
  types: readonly TensorType[],
): BriefRun | undefined {
  const handle = executable as DeviceExecutable;
  const program = Handle.peek<LoadedProgram>(handle);
  const lengths = types.map(({ dtype, shape }) => byteLengthOf(dtype, elementCount(shape)));
  const inputBytes = lengths.reduce((sum, length) => sum + length, 0);
  if (!program || inputBytes > MOST_INPUT_BYTES || !suits(program, types)) return undefined;
  const run = program.executable.prepareBrief?.(types, MOST_BYTES);
  if (!run) return undefined;
  const { home } = program;
  const job = home.job(inputBytes + MOST_BYTES, 'the run') as Job;
  const names = types.map(({ dtype }) => DTYPES[dtype].array.name);
  const fits = (array: unknown, at: number): boolean =>
    arrayName(array) === names[at] &&
    (array as Uint8Array).byteLength === lengths[at] &&
    !backingOf(array as Uint8Array);
  const wrap = (outputs: readonly DriverTensor<unknown>[]): Tensor[] =>
    outputs.map((output) => new DeviceTensor(new Storage(home, output, output.allocation)));
  const finish = async (
    running: Promise<DriverTensor<unknown>[]>,
    admission: Admission,
  ): Promise<Tensor[]> => {
    program.retain();
    try {
      return wrap(await running);
    } finally {
      admission.end();
      program.release();
    }
  };
  return (arrays) => {
    if (!Handle.peek(handle) || arrays.length !== types.length || !arrays.every(fits)) return;
    home.connection.activity.check();
    const admission = new Admission(job);
    if (!admission.tryStart()) return undefined;
    let isHandedOver = false;
    try {
      const outputs = run(arrays as ArrayBufferView[]);
      if (!outputs || Array.isArray(outputs)) return outputs && wrap(outputs);
      isHandedOver = true;
      return home.connection.activity.perform(undefined, () => finish(outputs, admission));
    } finally {
      if (!isHandedOver) admission.end();
    }
  };
}

function suits(program: LoadedProgram, types: readonly TensorType[]): boolean {
  const isPlain = ({ dtype, shape }: TensorType): boolean =>
    dtype !== 'bool' && DTYPES[dtype].bits >= 8 && !shape.includes(0);
  return (
    program.constants.every(({ backing }) => !backing) &&
    types.length === program.inputs.length &&
    types.every(isPlain) &&
    program.inputs.every((spec, at) => fitsType(spec, types[at] as TensorType))
  );
}
