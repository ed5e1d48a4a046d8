// Programs that IREE by itself gets wrong. XLA gives the expected values.

import { createClient, hostTensor } from '@tensorport/core';
import pjrt from '@tensorport/pjrt';
import { afterAll, expect, test } from 'vitest';
import { client, evaluate, stablehlo, valuesOf } from './programs.js';

const xla = await createClient(pjrt);
afterAll(() => xla.dispose());

const counting = (...shape: number[]) =>
  hostTensor(
    'float32',
    shape,
    Array.from({ length: shape.reduce((a, b) => a * b) }, (_, at) => at + 1),
  );

async function expectXlasResult(source: string, inputs, reference = source) {
  expect(await evaluate(source, inputs)).toEqual(await evaluate(reference, inputs, { on: xla }));
}

const rowsOf = (table: string, indices: string) => `
  func.func @main(%x: tensor<${table}x3xf32>, %i: tensor<4x1x${indices}>) -> tensor<4x3xf32> {
    %0 = "stablehlo.gather"(%x, %i) {
      dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>,
      slice_sizes = array<i64: 1, 3>
    } : (tensor<${table}x3xf32>, tensor<4x1x${indices}>) -> tensor<4x3xf32>
    return %0 : tensor<4x3xf32>
  }`;

test.for([
  ['int32', 'i32', [2 ** 31 - 1, -(2 ** 31), 210, 1]],
  ['int64', 'i64', [2 ** 40, -(2 ** 40), 2 ** 32 + 1, 1]],
  ['uint8', 'ui8', [255, 200, 0, 1]],
  ['uint32', 'ui32', [2 ** 32 - 1, 2 ** 31, 0, 1]],
] as const)('a gather clamps %s indices', ([dtype, element, indices]) =>
  expectXlasResult(rowsOf('210', element), [counting(210, 3), hostTensor(dtype, [4, 1], indices)]),
);

test.for(['?', '100'])('a power of %s floats keeps the sign of its base', async (size) => {
  const powerOf = (T: string) => `func.func @main(%x: ${T}, %y: ${T}) -> ${T} {
    %0 = stablehlo.power %x, %y : ${T}
    return %0 : ${T}
  }`;
  const bases = [-3.5, -1, -0.5, -0, 0, 0.5, 1, 2, -Infinity, Infinity];
  const exponents = [-3, -2, -0.5, 0, 0.5, 1, 2, 3, 7, 2.5];
  const inputs = [
    hostTensor(
      'float32',
      [100],
      bases.flatMap((base) => exponents.map(() => base)),
    ),
    hostTensor(
      'float32',
      [100],
      bases.flatMap(() => exponents),
    ),
  ];
  const rounded = ([values]) => values.map((value) => value && Number(value.toPrecision(4)));
  expect(rounded(await evaluate(powerOf(`tensor<${size}xf32>`), inputs))).toEqual(
    rounded(await evaluate(powerOf('tensor<100xf32>'), inputs, { on: xla })),
  );
});

test('a gather clamps to a size that only the run knows', () =>
  expectXlasResult(
    rowsOf('?', 'i32'),
    [counting(5, 3), hostTensor('int32', [4, 1], [1e9, -1e9, 5, 1])],
    rowsOf('5', 'i32'),
  ));

test('windows stay within bounds in a gather, a dynamic slice and its update', () =>
  expectXlasResult(
    `func.func @main(%x: tensor<5x3xf32>, %i: tensor<3x2xi32>, %j: tensor<i32>, %k: tensor<i32>, %u: tensor<2x2xf32>)
        -> (tensor<3x2x2xf32>, tensor<3xf32>, tensor<2x2xf32>, tensor<5x3xf32>) {
      %0 = "stablehlo.gather"(%x, %i) {
        dimension_numbers = #stablehlo.gather<offset_dims = [1, 2], start_index_map = [0, 1], index_vector_dim = 1>,
        slice_sizes = array<i64: 2, 2>
      } : (tensor<5x3xf32>, tensor<3x2xi32>) -> tensor<3x2x2xf32>
      %1 = "stablehlo.gather"(%x, %i) {
        dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [0, 1], start_index_map = [0, 1], index_vector_dim = 1>,
        slice_sizes = array<i64: 1, 1>
      } : (tensor<5x3xf32>, tensor<3x2xi32>) -> tensor<3xf32>
      %2 = stablehlo.dynamic_slice %x, %j, %k, sizes = [2, 2] : (tensor<5x3xf32>, tensor<i32>, tensor<i32>) -> tensor<2x2xf32>
      %3 = stablehlo.dynamic_update_slice %x, %u, %j, %k : (tensor<5x3xf32>, tensor<2x2xf32>, tensor<i32>, tensor<i32>) -> tensor<5x3xf32>
      return %0, %1, %2, %3 : tensor<3x2x2xf32>, tensor<3xf32>, tensor<2x2xf32>, tensor<5x3xf32>
    }`,
    [
      counting(5, 3),
      hostTensor('int32', [3, 2], [1e9, -1e9, 4, 2, 1, 0]),
      hostTensor('int32', [], [1e9]),
      hostTensor('int32', [], [-1e9]),
      counting(2, 2),
    ],
  ));

const SUM = `({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %sum = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %sum : tensor<f32>
})`;

const scatterRows = (rows: string) => `
  func.func @main(%x: tensor<${rows}x3xf32>, %i: tensor<5x1xi64>, %u: tensor<5x3xf32>) -> tensor<${rows}x3xf32> {
    %0 = "stablehlo.scatter"(%x, %i, %u) ${SUM} {
      scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>
    } : (tensor<${rows}x3xf32>, tensor<5x1xi64>, tensor<5x3xf32>) -> tensor<${rows}x3xf32>
    return %0 : tensor<${rows}x3xf32>
  }`;

test('a scatter drops the rows that are out of bounds', () =>
  expectXlasResult(scatterRows('4'), [
    counting(4, 3),
    hostTensor('int64', [5, 1], [2 ** 32 + 1, -1, 4, 3, 3]),
    counting(5, 3),
  ]));

test('a scatter drops a point if any of its coordinates is out of bounds', () =>
  expectXlasResult(
    `func.func @main(%x: tensor<4x3xf32>, %i: tensor<4x2xi32>, %u: tensor<4xf32>) -> tensor<4x3xf32> {
      %0 = "stablehlo.scatter"(%x, %i, %u) ${SUM} {
        scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0, 1], scatter_dims_to_operand_dims = [0, 1], index_vector_dim = 1>
      } : (tensor<4x3xf32>, tensor<4x2xi32>, tensor<4xf32>) -> tensor<4x3xf32>
      return %0 : tensor<4x3xf32>
    }`,
    [counting(4, 3), hostTensor('int32', [4, 2], [0, 3, 1e9, 0, 2, -1, 3, 2]), counting(4)],
  ));

test('a scatter with dynamic sizes is refused', () =>
  expect(client.compile(stablehlo(scatterRows('?')))).rejects.toMatchObject({
    code: 'UNSUPPORTED',
  }));

test('booleans add as `or`, also in a reduction and between constants', async () => {
  const source = `
    func.func @main(%a: tensor<4xi1>, %b: tensor<4xi1>) -> (tensor<4xi1>, tensor<i1>, tensor<i1>) {
      %0 = stablehlo.add %a, %b : tensor<4xi1>
      %no = stablehlo.constant dense<false> : tensor<i1>
      %1 = stablehlo.reduce(%a init: %no) applies stablehlo.add across dimensions = [0] : (tensor<4xi1>, tensor<i1>) -> tensor<i1>
      %yes = stablehlo.constant dense<true> : tensor<i1>
      %2 = stablehlo.add %yes, %yes : tensor<i1>
      return %0, %1, %2 : tensor<4xi1>, tensor<i1>, tensor<i1>
    }`;
  const inputs = [hostTensor('bool', [4], [0, 0, 1, 1]), hostTensor('bool', [4], [0, 1, 0, 1])];
  expect(await evaluate(source, inputs)).toEqual([[0, 1, 1, 1], [1], [1]]);
});

test('float64 functions keep their precision', async () => {
  const functions = {
    sine: Math.sin,
    cosine: Math.cos,
    tanh: Math.tanh,
    exponential: Math.exp,
    log: Math.log,
  };
  const names = Object.keys(functions);
  const types = names.map(() => 'tensor<2xf64>');
  const source = `
    func.func @main(%x: tensor<2xf64>) -> (${types}) {
      ${names.map((name) => `%${name} = stablehlo.${name} %x : tensor<2xf64>`).join('\n')}
      return ${names.map((name) => `%${name}`)} : ${types}
    }`;
  expect(await evaluate(source, [hostTensor('float64', [2], [0.3, 2])])).toEqual(
    Object.values(functions).map((apply) => [0.3, 2].map((x) => expect.closeTo(apply(x), 13))),
  );
});

test('operations that IREE runs in place change neither inputs nor constants', async () => {
  const T = 'tensor<4xf32>';
  const sorted = (name: string) => `"stablehlo.sort"(${name}) ({
    ^bb0(%l: tensor<f32>, %r: tensor<f32>):
      %more = stablehlo.compare GT, %l, %r : (tensor<f32>, tensor<f32>) -> tensor<i1>
      stablehlo.return %more : tensor<i1>
  }) {dimension = 0} : (${T}) -> ${T}`;
  const updated = (name: string) =>
    `stablehlo.dynamic_update_slice ${name}, %u, %at : (${T}, tensor<1xf32>, tensor<i32>) -> ${T}`;
  const source = `
    func.func @main(%at: tensor<i32>, %a: ${T}, %b: ${T}, %c: ${T}, %d: ${T}) -> (${T}, ${T}, ${T}, ${T}) {
      %u = stablehlo.constant dense<9.0> : tensor<1xf32>
      %0 = ${sorted('%a')}
      %1 = ${updated('%b')}
      %2 = ${sorted('%c')}
      %3 = ${updated('%d')}
      return %0, %1, %2, %3 : ${T}, ${T}, ${T}, ${T}
    }`;
  const tensors = await Promise.all([0, 1, 2, 3].map(() => client.tensor(counting(4))));
  using executable = await client.compile(stablehlo(source), { constants: tensors.slice(2) });
  for (const at of [0, 2]) {
    using outputs = await executable.run([hostTensor('int32', [], [at]), ...tensors.slice(0, 2)]);
    const expected = [[4, 3, 2, 1], [1, 2, 3, 4].with(at, 9)];
    expect(await valuesOf(outputs)).toEqual([...expected, ...expected]);
  }
  expect(await valuesOf(tensors)).toEqual(Array(4).fill([1, 2, 3, 4]));
});

test('operations that are taken to only read do leave their inputs alone', async () => {
  const T = 'tensor<8x8xf32>';
  const source = `
    func.func @main(%a: ${T}, %b: ${T}, %c: ${T}, %d: ${T}, %e: ${T}, %s: tensor<f32>, %t: tensor<f32>)
        -> (${T}, ${T}, ${T}, ${T}, tensor<f32>) {
      %product = stablehlo.dot %a, %a : (${T}, ${T}) -> ${T}
      %0 = stablehlo.add %b, %product : ${T}
      %top = stablehlo.slice %c [0:4, 0:8] : (${T}) -> tensor<4x8xf32>
      %negated = stablehlo.negate %top : tensor<4x8xf32>
      %1 = stablehlo.concatenate %negated, %top, dim = 0 : (tensor<4x8xf32>, tensor<4x8xf32>) -> ${T}
      %2 = stablehlo.pad %d, %s, low = [1, 0], high = [-1, 0], interior = [0, 0] : (${T}, tensor<f32>) -> ${T}
      %3 = stablehlo.reverse %e, dims = [0] : ${T}
      %4 = stablehlo.reduce(%a init: %t) applies stablehlo.add across dimensions = [0, 1] : (${T}, tensor<f32>) -> tensor<f32>
      return %0, %1, %2, %3, %4 : ${T}, ${T}, ${T}, ${T}, tensor<f32>
    }`;
  const inputs = [
    ...Array(5).fill(counting(8, 8)),
    ...Array(2).fill(hostTensor('float32', [], [7])),
  ];
  const tensors = await Promise.all(inputs.map((input) => client.tensor(input)));
  expect(await evaluate(source, tensors)).toEqual(await evaluate(source, inputs, { on: xla }));
  expect(await valuesOf(tensors)).toEqual(inputs.map(({ data }) => [...data]));
});

test('a float that an integer cannot hold saturates, and NaN is 0', async () => {
  const values = [
    NaN,
    -Infinity,
    -3e9,
    -129,
    -1.5,
    -0.5,
    127.9,
    256,
    2 ** 31,
    2 ** 32,
    2 ** 63,
    1e30,
  ];
  const typeOf = (element: string) => `tensor<${values.length}x${element}>`;
  const pairs = [
    ...['i8', 'ui8', 'i32', 'ui32', 'i64', 'ui64', 'i1'].map((to) => ['f32', to]),
    ['f64', 'i32'],
    ['f64', 'ui64'],
    ['f16', 'i16'],
  ];
  const results = [...pairs.map(([, to]) => typeOf(to)), 'tensor<i8>'];
  const conversions = pairs.map(
    ([from, to], at) => `
      %f${at} = stablehlo.convert %x : (${typeOf('f32')}) -> ${typeOf(from)}
      %i${at} = stablehlo.convert %f${at} : (${typeOf(from)}) -> ${typeOf(to)}`,
  );
  await expectXlasResult(
    `func.func @main(%x: ${typeOf('f32')}) -> (${results}) {
      ${conversions.join('')}
      %constant = stablehlo.constant dense<300.0> : tensor<f32>
      %folded = stablehlo.convert %constant : (tensor<f32>) -> tensor<i8>
      return ${pairs.map((_, at) => `%i${at}`)}, %folded : ${results}
    }`,
    [hostTensor('float32', [values.length], values)],
  );
});
