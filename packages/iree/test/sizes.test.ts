import { type Executable, hostTensor } from '@tensorport/core';
import { expect, test } from 'vitest';
import { compileModule, type IreeModule } from '../src/index.js';
import { compileRaw, connect, failure, floats, valuesOf, whyNoDevice } from './programs.js';

const [V, M] = ['tensor<?xf32>', 'tensor<?x?xf32>'];

const sum = (x: string) => `stablehlo.reduce(${x} init: %zero) applies stablehlo.add
  across dimensions = [0] : (${V}, tensor<f32>) -> tensor<f32>`;
const ZERO = '%zero = stablehlo.constant dense<0.0> : tensor<f32>';

const FUNCTIONS = `
  func.func @product(%a: ${M}, %b: ${M}) -> ${M} {
    %c = stablehlo.dot %a, %b : (${M}, ${M}) -> ${M}
    return %c : ${M}
  }
  func.func @matrices(%a: ${M}, %b: ${M}, %c: ${M}) -> ${M} {
    %d = stablehlo.add %a, %b : ${M}
    %e = stablehlo.maximum %d, %c : ${M}
    return %e : ${M}
  }
  func.func @turned(%a: ${M}, %b: ${M}) -> ${M} {
    %c = stablehlo.transpose %b, dims = [1, 0] : (${M}) -> ${M}
    %d = stablehlo.add %a, %c : ${M}
    return %d : ${M}
  }
  func.func @inner(%a: ${V}, %b: ${V}) -> tensor<f32> {
    ${ZERO}
    %c = stablehlo.multiply %a, %b : ${V}
    %d = ${sum('%c')}
    return %d : tensor<f32>
  }
  func.func @totals(%a: ${V}, %b: ${V}) -> tensor<f32> {
    ${ZERO}
    %c = ${sum('%a')}
    %d = ${sum('%b')}
    %e = stablehlo.add %c, %d : tensor<f32>
    return %e : tensor<f32>
  }
  func.func @join(%a: ${V}, %b: ${V}) -> ${V} {
    %c = stablehlo.concatenate %a, %b, dim = 0 : (${V}, ${V}) -> ${V}
    return %c : ${V}
  }
  func.func @masked(%a: ${V}, %b: ${V}, %mask: ${V}) -> ${V} {
    %c = stablehlo.concatenate %a, %b, dim = 0 : (${V}, ${V}) -> ${V}
    %d = stablehlo.multiply %c, %mask : ${V}
    return %d : ${V}
  }
  func.func @pairs(%a: ${V}, %b: ${V}, %c: ${V}, %d: ${V}) -> (${V}, ${V}) {
    %e = stablehlo.add %a, %b : ${V}
    %f = stablehlo.add %c, %d : ${V}
    return %e, %f : ${V}, ${V}
  }
  func.func @lookup(%table: ${V}, %at: tensor<?xi32>) -> ${V} {
    %c = "stablehlo.torch_index_select"(%table, %at) {dim = 0, batch_dims = 0}
      : (${V}, tensor<?xi32>) -> ${V}
    return %c : ${V}
  }`;

const vmfb = compileRaw(FUNCTIONS);

// What StableHLO cannot say.
const lower = compileRaw(`
  util.global private mutable @total = dense<0.0> : tensor<f32>
  func.func @crash(%a: ${V}, %b: ${V}) -> tensor<1xf32> {
    %far = arith.constant 1000000000000 : index
    %empty = tensor.empty() : tensor<1xf32>
    %c = linalg.map outs(%empty : tensor<1xf32>) (%unused: f32) {
      %element = tensor.extract %a[%far] : ${V}
      linalg.yield %element : f32
    }
    return %c : tensor<1xf32>
  }
  func.func @accumulate(%a: ${V}, %b: ${V}) -> tensor<f32> {
    %old = util.global.load @total : tensor<f32>
    %new = linalg.dot ins(%a, %b : ${V}, ${V}) outs(%old : tensor<f32>) -> tensor<f32>
    util.global.store %new, @total : tensor<f32>
    return %new : tensor<f32>
  }
  func.func @insert(%a: ${V}, %b: ${V}) -> ${V} {
    %first = arith.constant 0 : index
    %length = tensor.dim %b, %first : ${V}
    %c = tensor.insert_slice %b into %a[0] [%length] [1] : ${V} into ${V}
    return %c : ${V}
  }
  func.func @shared(%a: ${V}, %b: ${V}) -> (${V}, ${V}) {
    %c = arith.addf %a, %b : ${V}
    return %c, %b : ${V}, ${V}
  }`);

/** Runs on ones of these shapes, and gives the first output. */
function onOnes(executable: Executable, ...shapes: number[][]): number[] {
  const ones = shapes.map((shape, at) =>
    hostTensor(executable.inputs[at].dtype, shape, Array(shape.reduce((a, b) => a * b)).fill(1)),
  );
  return valuesOf(executable.runSync(ones))[0];
}

const DISAGREE = failure('INVALID_ARGUMENT', /the size of axis \d of input .* must be/);
const CHECKED = failure('INVALID_ARGUMENT', /dynamic sizes disagree: in a stablehlo\./);
const shapesOf = (text: string) => text.split(' ').map((shape) => shape.split('x').map(Number));

/** Runs the functions that every module here has, and these, on sizes that agree and on others. */
function expectSizes(
  module: IreeModule,
  refusal: unknown,
  valid: [name: string, shapes: string, expected: number[]][] = [],
  invalid: string[][] = [],
) {
  const run = (name: string, shapes: string) =>
    onOnes(module.executable(name), ...shapesOf(shapes));
  for (const [name, shapes, expected] of [
    ['product', '1x3 3x2', [3, 3]],
    ['matrices', '1x2 1x2 1x2', [2, 2]],
    ['turned', '1x2 2x1', [2, 2]],
    ['inner', '3 3', [3]],
    ['totals', '2 3', [5]],
    ['join', '1 2', [1, 1, 1]],
    ['masked', '1 2 3', [1, 1, 1]],
    ['pairs', '1 1 2 2', [2]],
    ['lookup', '2 3', [1, 1, 1]],
    ['lookup', '3 2', [1, 1]],
    ...valid,
  ] as const) {
    expect(run(name, shapes), `${name} of ${shapes}`).toEqual(expected);
  }
  for (const [name, ...cases] of [
    ['product', '2x3 2x2', '2x3 4x4'],
    ['matrices', '2x3 3x2 2x3', '2x3 2x3 1x3', '2x3 2x4 2x3'],
    ['turned', '2x3 2x3'],
    ['inner', '2 3', '3 2', '3 1'],
    ['pairs', '1 2 2 2', '1 1 2 1'],
    ...invalid,
  ]) {
    for (const shapes of cases) {
      expect(() => run(name, shapes), `${name} of ${shapes}`).toThrow(refusal);
    }
  }
}

test('sizes that must agree are checked with no names given, and the others may differ', async () => {
  expectSizes(await (await connect()).loadModule(vmfb), DISAGREE);
});

test('the search leaves no state behind, and outlives a function that crashes', async () => {
  const module = await (await connect()).loadModule(lower);
  const accumulate = module.executable('accumulate');
  expect(() => onOnes(accumulate, [2], [3])).toThrow(DISAGREE);
  expect(valuesOf(accumulate.runSync([floats(1, 2), floats(3, 4)]))).toEqual([[11]]);
  expect(() => onOnes(module.executable('shared'), [3], [2])).toThrow(DISAGREE);
  expect(onOnes(module.executable('insert'), [3], [2])).toEqual([1, 1, 1]);
});

test('what is found holds with constants, and once it is saved', async () => {
  const client = await connect();
  const constants = [await client.tensor(hostTensor('float32', [2, 1], [1, 2]))];
  const program = { format: 'vmfb', source: vmfb };
  const bound = await client.compile(program, { entryPoint: 'product', constants });
  const loaded = await client.loadExecutable(await bound.serialize(), { constants });
  for (const executable of [bound, loaded]) {
    expect(onOnes(executable, [1, 2])).toEqual([3]);
    expect(() => onOnes(executable, [1, 3])).toThrow(DISAGREE);
  }
});

test('a module of ours checks each operation itself', async () => {
  const module = await (await connect()).loadModule(
    await compileModule(`${FUNCTIONS}
    func.func @stack(%a: ${M}, %b: ${M}) -> ${M} {
      %c = stablehlo.concatenate %a, %b, dim = 0 : (${M}, ${M}) -> ${M}
      return %c : ${M}
    }
    func.func @spread(%a: ${V}, %b: ${V}) -> ${V} {
      %length = stablehlo.get_dimension_size %a, dim = 0 : (${V}) -> tensor<i32>
      %shape = stablehlo.reshape %length : (tensor<i32>) -> tensor<1xi32>
      %c = stablehlo.dynamic_broadcast_in_dim %b, %shape, dims = [0] : (${V}, tensor<1xi32>) -> ${V}
      return %c : ${V}
    }`),
  );
  expectSizes(
    module,
    CHECKED,
    [
      ['stack', '1x1 2x1', [1, 1, 1]],
      ['spread', '2 1', [1, 1]],
    ],
    [
      ['stack', '1x2 1x3'],
      ['spread', '3 2'],
      ['masked', '1 2 2', '1 2 4'],
    ],
  );
});

test.for(['local-task', 'vulkan'] as const)('so does a program on %s', async (driver, { skip }) => {
  const obstacle = await whyNoDevice(driver);
  skip(obstacle !== undefined, obstacle);
  const source = `func.func @main(%a: ${V}, %b: ${V}) -> ${V} {
    %c = stablehlo.add %a, %b : ${V}
    return %c : ${V}
  }`;
  const add = await (await connect({ driver })).compile({ format: 'stablehlo', source });
  expect(onOnes(add, [2], [2])).toEqual([2, 2]);
  await expect(add.run([floats(1, 2), floats(1)])).rejects.toEqual(CHECKED);
});
