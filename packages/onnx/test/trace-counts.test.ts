import { hostTensor } from '@tensorport/core';
import { GraphBuilder, ints, typeCode } from '@tensorport/onnx-builder';
import { describe, expect, test } from 'vitest';
import { loadModel } from '../src/index.js';
import { onCpu, tracesOf } from './counting.js';
import { failure, listen, random, runHere } from './peer.js';
import { branch, flag, number } from './subgraphs.js';

const END = 2n ** 63n - 1n;
const list = (length, make) => Array.from({ length }, (_, at) => make(at));
const pairs = (firsts, seconds) => firsts.flatMap((a) => seconds.map((b) => [a, b]));
const floats = (...values) => hostTensor('float32', [values.length], values);

/** `build` gets a function for each operator, and a few for what exporters spell in several nodes. */
function graphOf(inputs, build) {
  const graph = new GraphBuilder();
  for (const [name, shape] of Object.entries(inputs)) graph.input(name, 'float32', shape);
  const op = (...node) => graph.apply(...node);
  const size = (x, axis) => op('Gather', [op('Shape', [x]), ints(axis)]);
  const join = (axis, ...parts) => op('Concat', parts, { axis });
  const cast = (x, dtype) => op('Cast', [x], { to: typeCode(dtype) });
  for (const name of [build({ op, size, join, cast, graph })].flat()) graph.output(name, 'float32');
  return graph;
}

/** The same calls in both orders, so that each end is once the one that is traced. */
async function expectOneTrace(graph, calls, options?) {
  expect(await tracesOf(graph, calls, options)).toEqual([1]);
  expect(await tracesOf(graph, calls.toReversed(), options)).toEqual([1]);
}

describe('one trace serves', () => {
  test('a decoder with an empty cache, single tokens and prompts', () => {
    const inputs = { x: ['b', 'n', 8], past: ['b', 'past', 8], mask: ['b', 'total'] };
    const graph = graphOf(inputs, ({ op, size, join }) => {
      const [length, past] = [size('x', 1), size('past', 1)];
      const total = op('Add', [past, length]);
      const places = op('Slice', [random([1, 32, 8]), past, total, ints(1)]);
      const rows = op('Add', [op('MatMul', ['x', random([8, 8])]), places]);
      const present = join(1, 'past', rows);
      const scores = op('MatMul', [rows, op('Transpose', [present], { perm: [0, 2, 1] })]);
      const causal = op('Slice', [random([32, 32]), join(0, past, ints(0)), join(0, total, total)]);
      const shape = join(0, size('x', 0), length, ints(-1));
      const wanted = op('Where', [op('Equal', [shape, ints(-1)]), ints(1), shape]);
      const mask = op('Expand', [op('Unsqueeze', ['mask', ints(1)]), wanted]);
      const mixed = op('MatMul', [op('Softmax', [op('Sum', [scores, causal, mask])]), present]);
      return [op('Slice', [mixed, ints(-1), ints(END), ints(1)]), present];
    });
    const calls = pairs([1, 3], pairs([1, 2, 7], [0, 1, 5])).map(([batch, [length, past]]) => ({
      x: random([batch, length, 8]),
      past: random([batch, past, 8]),
      mask: random([batch, past + length]),
    }));
    return expectOneTrace(graph, calls);
  });

  test('a GroupQueryAttention, from its first prompt on', async () => {
    const inputs = { x: ['b', 'n', 32], keys: ['b', 1, 'past', 8], values: ['b', 1, 'past', 8] };
    const graph = graphOf(inputs, ({ graph }) => {
      const lengths = [graph.input('lasts', 'int32', ['b']), graph.input('total', 'int32', [])];
      const outputs = ['y', 'more_keys', 'more_values'];
      const heads = { num_heads: 2, kv_num_heads: 1 };
      graph.node(
        'com.microsoft.GroupQueryAttention',
        ['x', '', '', 'keys', 'values', ...lengths],
        outputs,
        heads,
      );
      return outputs;
    });
    const calls = pairs([1, 2, 6], [0, 1, 5]).map(([length, past]) => ({
      x: random([1, length, 32]),
      keys: random([1, 1, past, 8]),
      values: random([1, 1, past, 8], 'float32', 2),
      lasts: hostTensor('int32', [1], [past + length - 1]),
      total: hostTensor('int32', [], [past + length]),
    }));
    expect(await tracesOf(graph, calls)).toEqual([1]);
  });

  const images = pairs([4, 5, 7, 10], [4, 6, 9]).map((sides) => ({ x: random([1, 2, ...sides]) }));
  const image = { x: ['b', 2, 'h', 'w'] };
  const halved = (op, ceil_mode) =>
    op('MaxPool', ['x'], { kernel_shape: [2, 2], strides: [2, 2], ceil_mode });
  const doubled = (op, x) => op('Resize', [x, undefined, floats(1, 1, 2, 2)]);

  test.for([0, 1])('a U-Net that pads or crops odd sides, with a ceil_mode of %i', (mode) => {
    const graph = graphOf(image, ({ op, join }) => {
      const up = doubled(op, halved(op, mode));
      const missing = op('Sub', [op('Shape', ['x']), op('Shape', [up])]);
      const before = op('Div', [missing, ints(2)]);
      return join(1, 'x', op('Pad', [up, join(0, before, op('Sub', [missing, before]))]));
    });
    return expectOneTrace(graph, images);
  });

  test('a strided convolution that pads itself', () => {
    const attributes = { auto_pad: 'SAME_UPPER', strides: [3, 2] };
    const graph = graphOf(image, ({ op }) => op('Conv', ['x', random([3, 2, 2, 3])], attributes));
    return expectOneTrace(graph, images);
  });

  test('an image that is scaled to fit, by way of floats', () => {
    const graph = graphOf(image, ({ op, join, cast }) => {
      const sides = op('Slice', [op('Shape', ['x']), ints(2), ints(4)]);
      const end = (reduction) => cast(op(reduction, [sides]), 'float32');
      const scale = op('Min', [
        op('Div', [number(13), end('ReduceMin')]),
        op('Div', [number(23), end('ReduceMax')]),
      ]);
      const scaled = cast(op('Floor', [op('Mul', [cast(sides, 'float32'), scale])]), 'int64');
      return op('Resize', ['x', undefined, undefined, join(0, ints(1, 2), scaled)], {
        mode: 'linear',
      });
    });
    return expectOneTrace(graph, images);
  });

  test.for(['nearest', 'linear'])('a %s Resize by scales that come from sizes', (mode) => {
    const graph = graphOf(image, ({ op, cast, join }) => {
      const sides = cast(op('Slice', [op('Shape', ['x']), ints(2), ints(4)]), 'float32');
      const scales = join(0, floats(1, 1), op('Div', [floats(16.5, 3.25), sides]));
      return op('Resize', ['x', undefined, scales], {
        mode,
        coordinate_transformation_mode: 'asymmetric',
      });
    });
    return expectOneTrace(graph, images);
  });

  test('a Resize by a scale that float32 rounds', () => {
    const scales = floats(1, 1, 0.7, 4 / 3);
    const graph = graphOf(image, ({ op }) =>
      op('Resize', ['x', undefined, scales], { mode: 'linear' }),
    );
    return expectOneTrace(graph, images);
  });

  test('a Resize and a Range by floats that are inputs', () => {
    const graph = graphOf({ ...image, scales: [4], end: [] }, ({ op }) => [
      op('Resize', ['x', undefined, 'scales'], { mode: 'linear' }),
      op('Range', [number(0.5), 'end', number(0.75)]),
    ]);
    const calls = images.map(({ x }, at) => ({
      x,
      scales: floats(1, 1, 0.6 + at / 7, 2.5 + at),
      end: number(at * 1.3),
    }));
    return expectOneTrace(graph, calls);
  });

  const rows = [0, 1, 2, 3, 4, 9].map((length) => ({ x: random([length, 2]) }));

  test.for([
    [0, 3],
    [-3, END],
    [1, END],
    [0, -1],
    [-4, 2],
  ])('a Slice from %i to %s, whether or not it is clamped', ([start, end]) =>
    expectOneTrace(
      graphOf({ x: ['n', 2] }, ({ op }) => op('Slice', ['x', ints(start), ints(end)])),
      rows,
    ),
  );

  test('sizes that are compared, whichever is the larger', () => {
    const graph = graphOf({ x: ['n', 'm'] }, ({ op, size, join }) => {
      const [n, m] = [size('x', 0), size('x', 1)];
      const isOdd = op('Equal', [op('Mod', [n, ints(2)]), ints(1)]);
      const either = op('Or', [isOdd, op('Not', [op('Less', [n, m])])]);
      const sizes = [
        op('Where', [either, n, m]),
        op('Abs', [op('Sub', [n, m])]),
        op('Max', [n, m]),
      ];
      return op('Expand', [number(7), join(0, ...sizes)]);
    });
    const calls = pairs([0, 1, 2, 5], [1, 2, 4]).map((shape) => ({ x: random(shape) }));
    return expectOneTrace(graph, calls);
  });
});

describe('stages', () => {
  /** After a branch it cuts to a length that is data, `depth` times over. */
  const picking = (depth) =>
    graphOf({ x: ['n', 4], keep: [1] }, ({ op, cast, graph }) => {
      const branches = { then_branch: branch('Neg', ['x']), else_branch: branch('Abs', ['x']) };
      let y = op('If', [graph.input('c', 'bool', [])], branches);
      for (let at = 0; at < depth; at++) {
        const kept = cast(op('Add', ['keep', op('ReduceMin', [floats(at, 9)])]), 'int64');
        y = op('Slice', [op('Mul', [y, op('Neg', [random([3, 1, 4])])]), ints(0), kept, ints(1)]);
      }
      return y;
    });

  test('are shared by the traces of an earlier one', async () => {
    const calls = pairs([true, false], pairs([1, 6], [0, 1, 4])).map(([c, [length, keep]]) => ({
      c: flag(c),
      x: random([length, 4]),
      keep: floats(keep),
    }));
    expect(await tracesOf(picking(3), calls)).toEqual([2, 1, 1, 1]);
  });

  test('are not shared where a value that is fixed differs', async () => {
    const graph = graphOf({ x: ['n'], keep: [1] }, ({ op, cast, graph }) => {
      const scale = op('If', [graph.input('c', 'bool', [])], {
        then_branch: branch('Neg', [random([16, 1])]),
        else_branch: branch('Abs', [random([16, 1])]),
      });
      return op('Mul', [scale, op('Slice', ['x', ints(0), cast(op('Abs', ['keep']), 'int64')])]);
    });
    const calls = [true, false, true].map((c) => ({ c: flag(c), x: random([5]), keep: floats(3) }));
    expect(await tracesOf(graph, calls)).toEqual([2, 1, 1]);
  });
});

test('an error shows the sizes of its own call, which no trace admits', async () => {
  const graph = graphOf({ a: ['n', 'k'], b: ['m'] }, ({ op }) => op('MatMul', ['a', 'b']));
  await using model = await loadModel(graph.toModel(), { client: onCpu });
  await runHere(model, { a: random([1, 1]), b: random([1]) });
  await expect(model.run({ a: random([0, 1]), b: random([3]) })).rejects.toMatchObject(
    failure('INVALID_ARGUMENT', '(MatMul)', '[0, 1]', '[3]'),
  );
});

test.for([
  ['Split', 8192],
  ['Slice', 1100],
])('parts from %s, %i of them, are joined in one trace', async ([operator, count]) => {
  const names = list(count, (at) => `part${at}`);
  const graph = graphOf({ x: ['n'] }, ({ op, graph }) => {
    const lengths = hostTensor('int64', [count], Array(count).fill(1));
    if (operator === 'Split') graph.node('Split', ['x', lengths], names);
    else
      for (const [at, name] of names.entries())
        graph.node('Slice', ['x', ints(-at - 1), ints(at ? -at : END)], [name]);
    return op('Concat', operator === 'Split' ? names.toReversed() : names, { axis: 0 });
  });
  await using model = await loadModel(graph.toModel(), { client: onCpu });
  using traces = listen('tensorport:trace');
  const x = random([count]);
  const [y] = Object.values(await runHere(model, { x }));
  expect(y.data).toEqual(x.data.toReversed());
  expect(traces.messages).toHaveLength(1);
});
