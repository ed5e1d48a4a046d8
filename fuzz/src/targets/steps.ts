// A caller may give cpu any program and any sizes. A sample model leads to valid ones, which are damaged
// just before they run. So an input is a model, with the seed of that damage as its `doc_string`.

import { type CompileOptions, type Executable, hostTensor, type Program } from '@tensorport/core';
import { mutateJson } from '../mutate/json.js';
import { Random } from '../random.js';
import type { Target } from '../target.js';
import { type Compile, modelReader, sampleModels } from './model-call.js';

const DOC_STRING_TAG = 0x32;
const SEED_LENGTH = 10;

type Run = Executable['run'];
type Inputs = Parameters<Run>[0];

let random = new Random('');

const readModel = modelReader('cpu', async (compile, program, options) => {
  const executable = await compile(program, options);
  const run: Run = executable.run.bind(executable);
  executable.run = async (inputs, runOptions) => {
    await runDamaged(compile, program, { ...options, signal: runOptions?.signal }, inputs);
    return run(inputs, runOptions);
  };
  return executable;
});

export const steps: Target = {
  samples: sampleModels,
  mutate(sample, choices) {
    const seed = String(choices.below(2 ** 32)).padStart(SEED_LENGTH);
    return Buffer.concat([sample, Buffer.of(DOC_STRING_TAG, SEED_LENGTH), Buffer.from(seed)]);
  },
  read(input) {
    random = new Random(input.subarray(-SEED_LENGTH).toString());
    return readModel(input);
  },
};

async function runDamaged(
  compile: Compile,
  program: Program,
  options: CompileOptions,
  inputs: Inputs,
): Promise<void> {
  const resized = random.oneIn(3) ? withOtherSize(inputs) : undefined;
  const source = resized ? program.source : mutateJson(Buffer.from(program.source), random);
  using executable = await compile({ ...program, source }, options);
  using outputs = await executable.run(resized ?? inputs, { signal: options.signal });
  for (const output of outputs) await output.read({ signal: options.signal });
}

/** Nothing, for a program that takes no sizes. */
function withOtherSize(inputs: Inputs): Inputs | undefined {
  const [first, ...others] = Object.values(inputs);
  if (!first || !('data' in first) || !(first.data instanceof BigInt64Array)) return undefined;
  const sizes = first.data.slice();
  const at = random.below(sizes.length);
  sizes[at] = random.integer(sizes[at]);
  return [hostTensor('int64', first.shape, sizes), ...others];
}
