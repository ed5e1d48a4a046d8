// Each operation rounds once, as written. Expected values are JavaScript's, rounded at each step.

import { createClient, hostTensor } from '@tensorport/core';
import iree from '@tensorport/iree';
import { GraphBuilder, ints, typeCode } from '@tensorport/onnx-builder';
import { drawsFor, seedsUpTo } from '@tensorport/test-kit/draws';
import { afterAll, describe, expect, test } from 'vitest';
import { loadModel } from '../src/index.js';
import { withApproximateDivision } from './approximate-division.js';
import { Formulas } from './formulas.js';
import { expectClose, client as main, onCpu, openPeer, runHere } from './peer.js';

const onIree = await createClient(iree);
afterAll(() => onIree.dispose());

const CLIENTS = onCpu ? { cpu: main } : { pjrt: main, iree: onIree };
const GPUS = {
  'a GPU that divides too low': withApproximateDivision(main, 'cuda', -2),
  'a GPU that divides too high': withApproximateDivision(main, 'cuda', 2),
  'one with no float64 that divides too low': withApproximateDivision(main, 'tpu', -2),
  'one with no float64 that divides too high': withApproximateDivision(main, 'tpu', 2),
};

const noise = (draws, length = 67) => draws.list(length, () => draws.float(-100, 100));

describe.each(Object.entries(CLIENTS))('on %s', (_, client) => {
  const cases = ['float32', 'float64', 'float16'].flatMap((dtype) =>
    seedsUpTo(1).map((seed) => [dtype, seed]),
  );

  test.each(cases)('random formulas in %s give every bit (seed %i)', async (dtype, seed) => {
    const [draws, formulas] = [drawsFor(`${dtype} ${seed}`), new Formulas(dtype)];
    const inputs = draws.list(3, () => formulas.input(noise(draws)));
    const leaves = [...inputs, ...inputs, formulas.constant(...noise(draws)), 47, 0.1, 3, 1000];
    const grow = (depth) => {
      if (depth === 0) return draws.pick(inputs);
      const operator = draws.pick(['Add', 'Sub', 'Mul', 'Mul', 'Div', 'Div', 'Sqrt', 'Neg', 'Max']);
      if (operator === 'Sqrt')
        return formulas.apply(operator, formulas.apply('Abs', grow(depth - 1)));
      if (operator === 'Neg') return formulas.apply(operator, grow(depth - 1));
      const other = draws.flag() ? grow(depth - 1) : draws.pick(leaves);
      return formulas.apply(operator, ...draws.shuffle([grow(depth - 1), other]));
    };
    formulas.output(...draws.list(12, () => grow(3)));
    await formulas.expectOn(client);
  });

  test('algebra that holds for real numbers is not applied to floats', async () => {
    const formulas = new Formulas();
    const op = formulas.apply.bind(formulas);
    const values = noise(drawsFor('algebra'));
    const [a, same, b] = [values, values, values.toReversed()].map((x) => formulas.input(x));
    const edges = formulas.input([3e38, -3e37, 1e-7, 1e30, -0, 0, Infinity, Number.NaN]);
    const magic = 1.5 * 2 ** 23;
    formulas.output(
      op('Sub', op('Mul', a, b), op('Mul', same, b)),
      op('Add', op('Neg', op('Identity', op('Mul', a, b))), op('Mul', same, b)),
      op('Add', op('Add', a, magic), -magic),
      op('Mul', op('Mul', edges, 1e20), 1e-20),
      op('Div', op('Div', edges, edges), 1e-30),
      op('Div', op('Div', edges, 1e30), 1e-30),
      op('Div', op('Max', edges, 100), 3e38),
      op('Sqrt', op('Mul', edges, edges)),
      op('Sub', edges, edges),
      ...['Max', 'Min'].flatMap((name) => [
        op('Add', a, op(name, 1, Number.NaN)),
        op('Add', a, op(name, Number.NaN, 1)),
        op('Add', a, op(name, 1, op('Sub', Infinity, Infinity))),
      ]),
      op('Mul', edges, 0),
      op('Reciprocal', op('Add', op('Min', edges, 1), 0)),
      op('Reciprocal', op('Sub', 0, op('Min', edges, 1))),
      op('Div', a, op('Sqrt', op('Abs', b))),
      ...['float16', 'bfloat16', 'float8e4m3fn', 'int32'].map((dtype) =>
        formulas.through(dtype, a),
      ),
    );
    await formulas.expectOn(client);
  });

  // The weights of the smaller layer are constants of the program.
  test.each([2, 20])('what follows a layer of %i columns stays after it', async (size) => {
    const formulas = new Formulas();
    const op = formulas.apply.bind(formulas);
    const values = noise(drawsFor('layers'), size);
    const magic = 1.5 * 2 ** 23;
    for (const operator of ['MatMul', 'Conv']) {
      const layer = (scale, weight) =>
        formulas.layer(operator, formulas.input(values.map((x) => x * scale)), weight);
      const results = [
        op('Add', op('Add', layer(1, 1), magic), -magic),
        op('Mul', layer(1, 1), Infinity),
        op('Mul', layer(1e-20, 1e10), 1e30),
        op('Mul', layer(1e20, 1e-15), 1e-30),
        op('Mul', op('Add', layer(1, 3), -47), 0.1),
      ];
      formulas.output(...results.map((result) => formulas.flat(result)));
    }
    await formulas.expectOn(client);
  });

  test('what follows a normalization or a Gemm stays after it', async () => {
    const list = (...values) => hostTensor('float32', [values.length], values);
    const graph = new GraphBuilder();
    const x = graph.input('x', 'float32', [1, 2]);
    const normalized = () => graph.apply('LayerNormalization', [x, list(3, 3), list(1.25, 1.25)]);
    const raised = graph.apply('Add', [normalized(), list(1.5 * 2 ** 23)]);
    const identity = hostTensor('float32', [2, 2], [1, 0, 0, 1]);
    const expected = {};
    for (const [name, values] of [
      [graph.apply('Add', [raised, list(-1.5 * 2 ** 23)]), [-2, 4]],
      [graph.apply('Mul', [normalized(), list(Infinity)]), [-Infinity, Infinity]],
      [graph.apply('Gemm', [x, identity], { alpha: { float: Infinity } }), [-Infinity, Infinity]],
    ]) {
      graph.output(name, 'float32');
      expected[name] = hostTensor('float32', [1, 2], values);
    }
    await using model = await loadModel(graph.toModel(), { client });
    const feeds = { x: hostTensor('float32', [1, 2], [-5, 5]) };
    expectClose(await runHere(model, feeds), expected, { absolute: 0, relative: 0 });
  });

  test('comparisons and Round see a NaN, and what a narrow float has rounded', async () => {
    const graph = new GraphBuilder();
    const op = (operator, ...inputs) => graph.apply(operator, inputs);
    const cast = (name, dtype) => graph.apply('Cast', [name], { to: typeCode(dtype) });
    const [feeds, expected] = [{}, {}];
    const input = (...values) => {
      const name = `x${Object.keys(feeds).length}`;
      feeds[name] = hostTensor('float32', [2], values);
      return graph.input(name, 'float32', [2]);
    };
    const output = (name, dtype, values) => {
      graph.output(name, dtype);
      expected[name] = hostTensor(dtype, [2], values);
    };
    const x = input(Number.NaN, -2);
    for (const magnitude of [op('Abs', x), op('Mul', x, x), op('Relu', x)]) {
      output(op('GreaterOrEqual', magnitude, hostTensor('float32', [], [0])), 'bool', [0, 1]);
    }
    for (const dtype of ['float16', 'bfloat16']) {
      const narrow = (...values) => cast(input(...values), dtype);
      output(op('Equal', narrow(1, 3), narrow(1.0001, 4)), 'bool', [1, 0]);
      // Both sums round to a half, which then goes to the even neighbour.
      const sum = op('Add', narrow(2.5, 3.5), narrow(1e-4, -1e-4));
      output(cast(op('Round', sum), 'float32'), 'float32', [2, 4]);
    }
    await using model = await loadModel(graph.toModel(), { client });
    expectClose(await runHere(model, feeds), expected, { absolute: 0, relative: 0 });
  });

  test('an exponential that overflows stays overflowed', async () => {
    const formulas = new Formulas();
    const op = formulas.apply.bind(formulas);
    const [a, b] = [formulas.input([120, -200, 3, 100]), formulas.input([-120, 200, 2, 0.5])];
    const negative = formulas.input([-3, 1e30, 5, -1e30]);
    formulas.output(
      op('Log', op('Exp', a)),
      op('Exp', op('Log', negative)),
      op('Mul', op('Exp', a), op('Exp', b)),
      op('Div', op('Exp', a), op('Exp', op('Neg', b))),
      op('Pow', op('Exp', a), 0.25),
      op('Sqrt', op('Exp', a)),
      op('Log', op('Pow', negative, 4)),
    );
    await formulas.expectOn(client, 1e-5);
  });

  test.each(['float32', 'float16', 'float64'])('NaN is the extreme of %s', async (dtype) => {
    const width = 70;
    // Each row has its NaN in another place, and the last has none.
    const rows = [0, 5, 33, 69, -1].map((place) =>
      Array.from({ length: width }, (_, at) => (at === place ? Number.NaN : ((at * 7) % 71) - 50)),
    );
    const graph = new GraphBuilder();
    const x = graph.input('x', dtype, [1, 'rows', 'width']);
    const expected = {};
    const output = (name, type, shape, values) => {
      graph.output(name, type);
      expected[name] = hostTensor(type, shape, values);
    };
    const eachRow = [1, rows.length, 1];
    for (const [name, extreme] of Object.entries({ Max: Math.max, Min: Math.min })) {
      const best = rows.map((row) => extreme(...row));
      const places = rows.map((row, at) => row.findIndex((y) => Object.is(y, best[at])));
      const limited = rows.flat().map((y) => extreme(y, 9));
      output(graph.apply(`Reduce${name}`, [x, ints(2)]), dtype, eachRow, best);
      output(graph.apply(`Arg${name}`, [x], { axis: 2 }), 'int64', eachRow, places);
      for (const pair of [
        [x, hostTensor(dtype, [], [9])],
        [hostTensor(dtype, [], [9]), x],
      ]) {
        output(graph.apply(name, pair), dtype, [1, rows.length, width], limited);
      }
    }
    for (const size of [2, 35]) {
      const windows = rows
        .flat()
        .flatMap((_, at, all) => (at % size ? [] : [all.slice(at, at + size)]));
      const pooled = graph.apply('MaxPool', [x], { kernel_shape: [size], strides: [size] });
      output(
        pooled,
        dtype,
        [1, rows.length, width / size],
        windows.map((part) => Math.max(...part)),
      );
    }
    const constants = hostTensor(dtype, [1, 1, 4], [1, Number.NaN, 3, 4]);
    const ofConstants = graph.apply('MaxPool', [constants], { kernel_shape: [2] });
    output(ofConstants, dtype, [1, 1, 3], [Number.NaN, Number.NaN, 4]);
    output(
      graph.apply('GlobalMaxPool', [x]),
      dtype,
      eachRow,
      rows.map((row) => Math.max(...row)),
    );
    output(
      graph.apply('Relu', [x]),
      dtype,
      [1, rows.length, width],
      rows.flat().map((y) => Math.max(y, 0)),
    );

    await using model = await loadModel(graph.toModel(), { client });
    const feeds = { x: hostTensor(dtype, [1, rows.length, width], rows.flat()) };
    expectClose(await runHere(model, feeds), expected, { absolute: 0, relative: 0 });
  });
});

describe.each(Object.entries({ ...CLIENTS, ...(!onCpu && GPUS) }))(
  'division on %s',
  (_, client) => {
    test('gives the nearest float, whatever the divisor is', async () => {
      const [draws, formulas] = [drawsFor('quotients'), new Formulas()];
      const anySize = () => draws.float(-2, 2) * 2 ** draws.int(-60, 60);
      const multiples = formulas.input(draws.list(200, (at) => 47 * (at - 50)));
      const [a, b] = draws.list(2, () => formulas.input(draws.list(500, anySize)));
      const edges = [3e38, -2e-38, 1, 0, -0, Infinity, Number.NaN];
      const pairs = edges.flatMap((x) => edges.map((y) => [x, y]));
      const [left, right] = [0, 1].map((side) =>
        formulas.input(
          pairs
            .filter(([x, y]) => !(Math.abs(x / y) < 2 ** -126 && x / y))
            .map((pair) => pair[side]),
        ),
      );
      const weights = formulas.constant(...multiples.values);
      formulas.output(
        ...[47, formulas.input([47])].map((divisor) => formulas.apply('Div', multiples, divisor)),
        formulas.apply(
          'Add',
          formulas.apply('Floor', formulas.apply('Div', weights, 47)),
          multiples,
        ),
        formulas.apply('Div', a, b),
        formulas.apply('Reciprocal', b),
        formulas.apply('Div', left, right),
      );
      await formulas.expectOn(client);
    });

    test('sizes a slice, and quantizes ties, as the peer does', async () => {
      const graph = new GraphBuilder();
      const x = graph.input('x', 'float32', [512]);
      const quotient = graph.apply('Div', [
        graph.input('n', 'float32', [1]),
        hostTensor('float32', [], [47]),
      ]);
      const end = graph.apply('Cast', [quotient], { to: typeCode('int64') });
      graph.output(graph.apply('Slice', [x, ints(0), end]), 'float32');
      graph.node('DynamicQuantizeLinear', [x], ['codes', 'scale', 'zero']);
      graph.output('codes', 'uint8');
      graph.output('scale', 'float32');
      graph.output('zero', 'uint8');
      graph.output(graph.apply('QuantizeLinear', [x, hostTensor('float32', [], [94])]), 'uint8');
      const halfSteps = Array.from({ length: 512 }, (_, at) => 47 * (Math.min(at, 510) - 101));
      const feeds = {
        x: hostTensor('float32', [512], halfSteps),
        n: hostTensor('float32', [1], [94]),
      };

      await using model = await loadModel(graph.toModel(), { client });
      await using peer = await openPeer(graph.toModel());
      expectClose(await runHere(model, feeds), await peer.run(feeds), { absolute: 0, relative: 0 });
    });
  },
);

test.skipIf(onCpu)("the double of a GPU moves a program's own quotient", async () => {
  const source = `func.func @main(%a: tensor<f32>, %b: tensor<f32>) -> tensor<f32> {
    %0 = "stablehlo.divide"(%a, %b) : (tensor<f32>, tensor<f32>) -> (tensor<f32>)
    return %0 : tensor<f32>
  }`;
  using program = await GPUS['a GPU that divides too high'].compile({
    format: 'stablehlo',
    source,
  });
  using outputs = await program.run([47, 47].map((x) => hostTensor('float32', [], [x])));
  expect([...(await outputs[0].read())]).toEqual([1 + 2 ** -22]);
});
