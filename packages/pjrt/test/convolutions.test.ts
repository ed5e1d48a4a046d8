import { expect, test } from 'vitest';
import { connect, floats, floatType, noise, stablehlo } from './programs.js';

interface Axis {
  readonly size: number;
  readonly kernel: number;
  readonly stride: number;
  readonly padding: readonly [number, number];
  readonly inputDilation: number;
  readonly kernelDilation: number;
}

const CHANNELS = 2;

function axis(padding: Axis['padding'], others: Partial<Axis> = {}): Axis {
  return { size: 5, kernel: 2, stride: 1, inputDilation: 1, kernelDilation: 1, padding, ...others };
}

const CASES: Axis[][] = [
  [axis([-1, 1])],
  [axis([-5, 3])],
  [axis([0, 0]), axis([1, -2])],
  [axis([-1, -1]), axis([-2, 2], { stride: 2 })],
  [axis([1, 1]), axis([-3, 2], { inputDilation: 2 })],
  [axis([2, -1], { kernelDilation: 2 }), axis([-1, 3], { kernel: 3, inputDilation: 3, stride: 2 })],
  [axis([-1, 0]), axis([0, 1]), axis([-1, 2])],
];

function outputSize({ size, kernel, stride, padding, inputDilation, kernelDilation }: Axis) {
  const padded = padding[0] + (size - 1) * inputDilation + 1 + padding[1];
  return Math.floor((padded - (kernel - 1) * kernelDilation - 1) / stride) + 1;
}

function positionsIn(shape: readonly number[]): number[][] {
  return shape.reduce<number[][]>(
    (heads, size) =>
      heads.flatMap((head) => Array.from({ length: size }, (_, at) => [...head, at])),
    [[]],
  );
}

/** A convolution to one channel, and what the specification says that it gives. */
function convolution(axes: readonly Axis[], name: number) {
  const whole = (shape: number[], seed: number) =>
    floats(
      shape,
      noise(positionsIn(shape).length, seed).map((value) => Math.round(9 * value)),
    );
  const [kernel, outputs] = [axes.map((it) => it.kernel), axes.map(outputSize)];
  const x = whole([1, ...axes.map(({ size }) => size), CHANNELS], name);
  const weights = whole([...kernel, CHANNELS, 1], name + 100);
  const term = (output: number[], tap: number[], tapIndex: number) => {
    let index = 0;
    for (const [at, { size, stride, padding, inputDilation, kernelDilation }] of axes.entries()) {
      const source = (output[at] * stride + tap[at] * kernelDilation - padding[0]) / inputDilation;
      if (!Number.isInteger(source) || source < 0 || source >= size) return 0;
      index = index * size + source;
    }
    return x.data[index * CHANNELS + tap[axes.length]] * weights.data[tapIndex];
  };
  const taps = positionsIn([...kernel, CHANNELS]);
  const expected = positionsIn(outputs).map((output) =>
    taps.reduce((sum, tap, tapIndex) => sum + term(output, tap, tapIndex), 0),
  );
  const list = (key: keyof Axis) => JSON.stringify(axes.map((it) => it[key]));
  const [space, type] = [[...axes.keys()], floatType([1, ...outputs, 1])];
  const text = `%y${name} = stablehlo.convolution(%p${2 * name}, %p${2 * name + 1})
    dim_numbers = [b, ${space}, f]x[${space}, i, o]->[b, ${space}, f],
    window = {stride = ${list('stride')}, pad = ${list('padding')},
      lhs_dilate = ${list('inputDilation')}, rhs_dilate = ${list('kernelDilation')}}
    {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
    : (${floatType(x.shape)}, ${floatType(weights.shape)}) -> ${type}`;
  return { inputs: [x, weights], expected, type, text };
}

test('negative padding crops, in any rank, on each replica and once saved', async () => {
  const cases = CASES.map(convolution);
  const inputs = cases.flatMap((it) => it.inputs);
  const types = cases.map(({ type }) => type);
  const program = stablehlo(`
    func.func @main(${inputs.map(({ shape }, at) => `%p${at}: ${floatType(shape)}`)}) -> (${types}) {
      ${cases.map(({ text }) => text).join('\n')}
      return ${cases.map((_, at) => `%y${at}`)} : ${types}
    }`);
  const client = await connect({ cpuDevices: 2 });
  const compiled = await client.compile(program, { replicas: 2 });
  const loaded = await client.loadExecutable(await compiled.serialize());
  for (const executable of [compiled, loaded]) {
    for (const outputs of await executable.runAcross([inputs, inputs])) {
      const values = outputs.map((output) => Array.from(output.readSync(), (value) => value + 0));
      expect(values).toEqual(cases.map(({ expected }) => expected));
    }
  }
});

test.for([false, true])('it also crops each shard, with shardy %s', async (shardy) => {
  const [x, k, y] = [floatType([2, 3, 1]), floatType([2, 1, 1]), floatType([2, 2, 1])];
  const split = '{mhlo.sharding = "{devices=[2,1,1]<=[2]}"}';
  const program = stablehlo(`func.func @main(%x: ${x} ${split}, %k: ${k}) -> (${y} ${split}) {
    %y = stablehlo.convolution(%x, %k) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f],
      window = {pad = [[-1, 1]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
      : (${x}, ${k}) -> ${y}
    return %y : ${y}
  }`);
  const client = await connect({ cpuDevices: 2 });
  const executable = await client.compile(program, { partitions: 2, shardy });
  const rows = [
    [1, 2, 3],
    [4, 5, 6],
  ];
  const inputs = rows.map((row) => [floats([1, 3, 1], row), floats([2, 1, 1], [1, 10])]);
  const outputs = (await executable.runAcross(inputs)).flat();
  expect(outputs.flatMap((shard) => [...shard.readSync()])).toEqual([32, 3, 65, 6]);
});
