import {
  type CompilerDriver,
  checkDType,
  type DriverExecutable,
  type DriverTensor,
  paced,
  type RunRequest,
  type Steps,
  TensorportError,
  type TensorType,
} from '@tensorport/core/backend';
import { OPERATIONS, type Operation } from './operations.js';

type Tensors = DriverTensor<Uint8Array>[];

/** A program is an operation, a dtype and the sizes, such as `butterfly float32 2 3`. */
export const compiler: CompilerDriver<Uint8Array> = {
  formats: ['toy'],
  cachedFormats: ['toy'],
  kernels: {},
  fingerprint: { runtime: 'toy 1', features: [], settings: '' },
  concurrentRuns: 1,
  compile: ({ source }, constants) => build(Buffer.from(source), constants),
  load: build,
};

async function build(
  source: Uint8Array,
  constants: Readonly<Tensors>,
): Promise<DriverExecutable<Uint8Array>> {
  const { operation, type } = parse(Buffer.from(source).toString());

  function* execute({ inputs }: RunRequest<Uint8Array>): Steps<Tensors> {
    const allocations = [...inputs, ...constants].map(({ allocation }) => allocation);
    const results = yield* operation.compute(...allocations);
    return results.map((allocation) => ({ ...type, allocation }));
  }

  return {
    parameters: operation.inputs.map((name) => ({ name, ...type })),
    outputs: operation.outputs.map((name) => ({ name, ...type })),
    run: (request) => paced(execute(request)),
    runSync(request) {
      const steps = execute(request);
      for (let step = steps.next(); ; step = steps.next()) if (step.done) return step.value;
    },
    serialize: async () => new Uint8Array(source),
    release() {},
  };
}

function parse(text: string): { operation: Operation; type: TensorType } {
  const [, name = '', dtype, sizes = ''] = /^(\w+) (\w+)((?: \d+)*)$/.exec(text) ?? [];
  const operation = OPERATIONS.get(name);
  if (!operation || (operation.dtype ?? dtype) !== dtype) {
    throw new TensorportError('COMPILE_FAILED', `"${text}" is not a toy program.`, {
      fix: 'Write "copy DTYPE", "count int32" or "butterfly float32", and then the sizes.',
    });
  }
  const shape = sizes.split(' ').slice(1).map(Number);
  return { operation, type: { dtype: checkDType(dtype, 'the program'), shape } };
}
