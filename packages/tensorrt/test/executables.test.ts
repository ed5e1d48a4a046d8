import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createClient, hostTensor, type Tensor } from '@tensorport/core';
import cuda from '@tensorport/cuda';
import { makePlan, type PlanDescription, useTensorRtDouble } from '@tensorport/tensorrt-double';
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import tensorrt, { type TensorRtClient } from '../src/index.js';
import { sumAndDifference } from './programs.js';

const VECTOR = { dtype: 'float32', shape: [-1] };

function vector(...values: number[]) {
  return hostTensor('float32', [values.length], values);
}

function arithmetic(...ranges: [min: number, max: number][]): PlanDescription {
  const profiles = ranges.map(([min, max]) => {
    const range = { min: [min], opt: [max], max: [max] };
    return { a: range, b: range };
  });
  const outputs = ['sum', 'difference'];
  return { operation: 'sumAndDifference', inputs: { a: VECTOR, b: VECTOR }, outputs, profiles };
}

async function values(tensors: readonly Tensor[]): Promise<number[][]> {
  return Promise.all(
    tensors.map(async (one) => Array.from<unknown, number>(await one.read(), Number)),
  );
}

function failure(code: string, message: string): unknown {
  return expect.objectContaining({ code, message: expect.stringContaining(message) });
}

describe.each(['rtx', 'enterprise'] as const)('on the double of %s', async (flavour) => {
  const double = await useTensorRtDouble({ flavour });
  // The driver's double has an H100 first, which TensorRT-RTX does not run on.
  const device = flavour === 'rtx' ? 1 : 0;
  const connect = () => createClient(tensorrt, { library: double.library, device });
  const load = (plan: PlanDescription) =>
    client.compile({ format: 'plan', source: double.makePlan(plan) });
  let client: TensorRtClient;

  beforeEach(async () => {
    client = await connect();
  });
  afterEach(async () => {
    await client.dispose();
    double.reset();
    double.verify();
  });

  test('an executable lists its inputs, outputs and profiles', async () => {
    const executable = await load(arithmetic([1, 2], [3, 8]));
    expect(executable.inputs).toEqual([
      { name: 'a', dtype: 'float32', shape: ['a[0]'] },
      { name: 'b', dtype: 'float32', shape: ['b[0]'] },
    ]);
    expect(executable.outputs.map(({ name }) => name)).toEqual(['sum', 'difference']);
    expect(executable.profiles.map(({ b }) => b)).toEqual([
      { min: [1], opt: [2], max: [2] },
      { min: [3], opt: [8], max: [8] },
    ]);
  });

  test('a run takes a profile that fits, empty tensors included', async () => {
    const executable = await load(arithmetic([0, 2], [3, 8]));
    for (const a of [[5], [5, 6, 7], [], [8, 9]]) {
      const inputs = [vector(...a), vector(...a.map(() => 1))];
      const expected = [a.map((x) => x + 1), a.map((x) => x - 1)];
      expect(await values(await executable.run(inputs))).toEqual(expected);
      expect(await values(executable.runSync(inputs))).toEqual(expected);
    }
  });

  test('an input outside every profile gives the ranges', async () => {
    const executable = await load(arithmetic([1, 1], [3, 8]));
    const refusal = failure(
      'INVALID_ARGUMENT',
      'in profile 1, input "a" must have a shape from [3] to [8], but has [2]',
    );
    await expect(executable.run([vector(1, 2), vector(1, 2)])).rejects.toEqual(refusal);
    expect(() => executable.runSync([vector(1, 2), vector(1, 2)])).toThrow(refusal as Error);
  });

  test('shapes that do not fit each other are refused, and the next run works', async () => {
    const executable = await load(arithmetic([1, 8]));
    const good = [vector(3, 4), vector(1, 1)];
    await executable.run(good);
    await expect(executable.run([vector(1, 2, 3), vector(1, 2)])).rejects.toEqual(
      failure('INVALID_ARGUMENT', 'do not fit each other'),
    );
    expect((await values(await executable.run(good)))[0]).toEqual([4, 5]);
  });

  test("an output's size may depend on data", async () => {
    const executable = await load({
      operation: 'nonZero',
      inputs: { x: { ...VECTOR, shape: [4] } },
    });
    const first = await executable.run([vector(0, 7, 0, 0)]);
    const none = await executable.run([vector(0, 0, 0, 0)]);
    const last = executable.runSync([vector(1, 0, 2, 3)]);
    const outputs = [...first, ...none, ...last];
    expect(outputs.map(({ shape }) => shape.join())).toEqual(['1,1', '1,0', '1,3']);
    expect(await values(outputs)).toEqual([[1], [], [0, 2, 3]]);
  });

  test.each([
    ['fixed shapes', { operation: 'identity', inputs: { x: { ...VECTOR, shape: [1] } } }, 4],
    ['one profile', arithmetic([1, 8]), 1],
    ['two profiles', arithmetic([1, 8], [1, 8]), 2],
  ] as const)('concurrent runs with %s share a bounded pool', async (_, plan, contexts) => {
    const executable = await load(plan);
    const numbers = [...Array(24).keys()];
    const inputsOf = (n: number) => [vector(n), vector(0)].slice(0, executable.inputs.length);
    const runs = await Promise.all(numbers.map((n) => executable.run(inputsOf(n))));
    expect((await values(runs.map(([first]) => first as Tensor))).flat()).toEqual(numbers);
    expect(double.count('createExecutionContext')).toBe(contexts);
  });

  test('a blocking run waits for the profile that another run has', async () => {
    const executable = await load(arithmetic([1, 8]));
    for (let n = 0; n < 10; n++) {
      const pending = executable.run([vector(n), vector(1)]);
      await new Promise(setImmediate);
      expect(await values(executable.runSync([vector(n), vector(2)]))).toEqual([[n + 2], [n - 2]]);
      expect(await values(await pending)).toEqual([[n + 1], [n - 1]]);
    }
  });

  test("tensors pass to and from a CUDA client's kernel with no copy", async () => {
    await using kernels = await createClient(cuda, { devices: [device] });
    const spec = { dtype: 'float32', shape: [2] } as const;
    const program = {
      format: 'cuda',
      source: `extern "C" __global__ void twice(const float* x, float* y) {
        y[threadIdx.x] = 2 * x[threadIdx.x];
      }`,
      inputs: [{ name: 'x', ...spec }],
      outputs: [{ name: 'y', ...spec }],
      grid: 1,
      block: 2,
    };
    const twice = await kernels.compile(program);
    const executable = await load(arithmetic([1, 8]));
    const doubled = await twice.run([vector(1, 2)]);
    const copies = () => ['DtoD', 'DtoH'].map((way) => double.cuda.count(`cuMemcpy${way}Async`));
    const before = copies();
    const outputs = await executable.run([...doubled, ...doubled]);
    const result = await twice.run(outputs.slice(0, 1));
    expect(copies()).toEqual(before);
    expect(await values(result)).toEqual([[8, 16]]);
  });

  test.each([
    ['host', 'is a shape tensor'],
    ['vectorized', 'is not row-major'],
  ] as const)('an input of the kind %s is refused by name', async (kind, reason) => {
    const inputs = { size: { dtype: 'int32', shape: [2], kind } };
    await expect(load({ operation: 'identity', inputs })).rejects.toEqual(
      failure('UNSUPPORTED', `input "size" ${reason}`),
    );
  });

  test('a damaged or foreign plan is refused', async () => {
    const plan = double.makePlan(arithmetic([1, 8]));
    const other = flavour === 'rtx' ? 'enterprise' : 'rtx';
    const foreign = makePlan({ ...arithmetic([1, 8]), flavour: other });
    for (const source of [new Uint8Array(), plan.subarray(0, -9), plan.toReversed(), foreign]) {
      await expect(client.compile({ format: 'plan', source })).rejects.toEqual(
        failure('INCOMPATIBLE_ARTIFACT', 'the plan is'),
      );
    }
  });

  test("a plan takes neither a path nor a build's options", async () => {
    await expect(client.compile({ format: 'plan', source: 'model.plan' })).rejects.toEqual(
      failure('INVALID_ARGUMENT', "a file's bytes"),
    );
    const source = double.makePlan(arithmetic([1, 8]));
    await expect(client.compile({ format: 'plan', source }, { shapes: {} })).rejects.toEqual(
      failure('INVALID_ARGUMENT', '"shapes" is not an option'),
    );
  });

  test.each([
    ['failing', 'TensorRT did not run the plan'],
    ['faulting', 'faulted'],
  ] as const)('a %s run is a device error, and keeps no output', async (operation, reason) => {
    const executable = await load({ operation, inputs: { x: { ...VECTOR, shape: [1] } } });
    await expect(executable.run([vector(1)])).rejects.toEqual(failure('DEVICE_ERROR', reason));
    expect(client.devices[0]?.memoryStats().bytesInUse).toBe(0);
  });

  test('a client builds with its own driver, whatever the default is', async () => {
    vi.stubEnv('TENSORPORT_CUDA_DRIVER', join(tmpdir(), 'absent', 'libcuda.so.1'));
    const options = { library: double.library, driver: double.cuda.library, device };
    await using own = await createClient(tensorrt, options);
    const executable = await own.compile(sumAndDifference([1]));
    expect(await values(await executable.run([vector(3), vector(1)]))).toEqual([[4], [2]]);
  });

  test('no room for a context or an output is OUT_OF_MEMORY, and the next run works', async () => {
    const plan = { operation: 'nonZero', inputs: { x: { ...VECTOR, shape: [2] } } } as const;
    double.cuda.failCall('cuMemAlloc', 'CUDA_ERROR_OUT_OF_MEMORY');
    await expect(load(plan)).rejects.toEqual(failure('OUT_OF_MEMORY', 'no execution context'));
    const executable = await load(plan);
    double.cuda.failCall('cuMemAlloc', 'CUDA_ERROR_OUT_OF_MEMORY');
    await expect(executable.run([vector(0, 7)])).rejects.toEqual(
      failure('OUT_OF_MEMORY', 'cuMemAlloc'),
    );
    expect(await values(await executable.run([vector(0, 7)]))).toEqual([[1]]);
  });

  test('a second start builds and compiles nothing, unless the options differ', async () => {
    const folder = await mkdtemp(join(tmpdir(), 'tensorport-plans-'));
    onTestFinished(() => rm(folder, { recursive: true }));
    vi.stubEnv('TENSORPORT_COMPILE_CACHE', folder);
    const start = async (max: number, cache = true): Promise<number[]> => {
      double.reset();
      await using fresh = await connect();
      const range = { min: [1], opt: [2], max: [max] };
      const options = { shapes: { a: range, b: range }, cache };
      const executable = await fresh.compile(sumAndDifference(['n']), options);
      expect(await values(await executable.run([vector(3), vector(1)]))).toEqual([[4], [2]]);
      return [double.count('buildSerializedNetwork'), double.count('compile')];
    };
    const cold = [1, flavour === 'rtx' ? 1 : 0];
    expect(await start(4, false)).toEqual(cold);
    expect(await readdir(folder)).toEqual([]);
    expect(await start(4)).toEqual(cold);
    expect(await start(4)).toEqual([0, 0]);
    expect(await start(5)).toEqual(cold);
  });

  if (flavour === 'rtx') {
    test('a GPU that TensorRT-RTX does not run on is refused at the start', async () => {
      await expect(createClient(tensorrt, { library: double.library })).rejects.toEqual(
        failure('NO_DEVICE', 'has 9.0'),
      );
    });
  }

  test('no GPU is reported before the library is looked for', async () => {
    const absent = join(tmpdir(), 'absent', 'library.so');
    await expect(createClient(tensorrt, { driver: absent, library: absent })).rejects.toEqual(
      failure('NO_DEVICE', 'gives no GPU'),
    );
    await expect(createClient(tensorrt, { library: absent })).rejects.toEqual(
      failure('RUNTIME_NOT_FOUND', absent),
    );
  });
});
