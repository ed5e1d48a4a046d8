import { elementCount } from '@tensorport/core/backend';
import { mutateBytes } from '../mutate/bytes.js';
import { mutateModel } from '../mutate/onnx.js';
import type { Target } from '../target.js';
import { type Interception, modelReader, Stopped, sampleModels } from './model-call.js';

/** On PJRT, a program with a larger value is compiled, but not run: a run cannot be stopped. */
const MAX_RUN_ELEMENTS = 2 ** 22;

/** Reads, traces and writes StableHLO, and stops before the compiler. */
export const onnx: Target = modelTarget('pjrt', async () => {
  throw new Stopped();
});

/** Reads, traces and runs on cpu. */
export const onnxRun: Target = modelTarget('cpu', (compile, ...call) => compile(...call));

/** Compiles and runs on PJRT. */
export const onnxPjrt: Target = modelTarget('pjrt', async (compile, program, options) => {
  const executable = await compile(program, options);
  const types = String(program.source).match(/(?<=tensor<)[\dx]+(?=x)/g) ?? [];
  const isLarge = (type: string): boolean =>
    elementCount(type.split('x').map(Number)) > MAX_RUN_ELEMENTS;
  if (!types.some(isLarge)) return executable;
  executable.dispose();
  throw new Stopped();
});

function modelTarget(backend: string, intercept: Interception): Target {
  return {
    samples: sampleModels,
    mutate: (sample, random, donor) =>
      random.oneIn(10) ? mutateBytes(sample, random) : mutateModel(sample, donor, random),
    read: modelReader(backend, intercept),
  };
}
