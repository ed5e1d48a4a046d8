import { hostTensor } from '@tensorport/core';
import { GraphBuilder, ints, typeCode } from '@tensorport/onnx-builder';
import { expect, test } from 'vitest';
import { expectAgreement, listen, load, random, runHere } from './peer.js';

test('sizes that were equal by chance may differ later, and names in the file bind nothing', async () => {
  const graph = new GraphBuilder();
  const [a, b] = ['a', 'b'].map((name) => graph.input(name, 'float32', ['n', 'n']));
  graph.output(graph.apply('Add', [a, b]), 'float32');
  const call = (left, right) => ({ a: random(left), b: random(right, 'float32', 2) });
  using traces = listen('tensorport:trace');
  await expectAgreement(graph, [call([3, 3], [3, 3]), call([2, 5], [2, 5])]);
  expect(traces.messages).toHaveLength(1);
  await expectAgreement(graph, [call([3, 3], [3, 3]), call([3, 1], [3, 4]), call([0, 2], [1, 2])]);
});

test('a size can be data', async () => {
  const graph = new GraphBuilder();
  const x = graph.input('x', 'float32', ['n']);
  const size = graph.apply('Cast', [graph.apply('Shape', [x])], { to: typeCode('float32') });
  graph.output(graph.apply('Div', [x, graph.apply('Sqrt', [size])]), 'float32');
  await expectAgreement(
    graph,
    [4, 9, 1].map((n) => ({ x: random([n]) })),
  );
});

test('a shape that is computed from data is read between two programs', async () => {
  const graph = new GraphBuilder();
  const x = graph.input('x', 'float32', ['rows', 'columns']);
  const shape = graph.apply('Shape', [x]);
  const doubled = graph.apply('Mul', [x, random([1, 1])]);
  const weight = graph.apply('Neg', [random([20, 1, 1])]);
  const largest = graph.apply('ReduceMax', [graph.input('n', 'float32', [3])]);
  const count = graph.apply('Cast', [largest], { to: typeCode('int64') });
  const head = graph.apply('Slice', [doubled, ints(0), count]);
  graph.output(graph.apply('Add', [head, weight]), 'float32');
  graph.output(graph.apply('Expand', [graph.apply('ReduceSum', [head]), shape]), 'float32');
  graph.output(shape, 'int64');
  const call = (rows, n) => ({ x: random([rows, 3]), n: hostTensor('float32', [3], [-5, n, -5]) });
  await expectAgreement(graph, [call(5, 2), call(5, 4), call(6, 9), call(4, 1), call(4, -1)]);
});

test('calls that arrive together share one trace and one compile', async () => {
  const graph = new GraphBuilder();
  graph.output(graph.apply('Neg', [graph.input('x', 'float32', ['n'])]), 'float32');
  await using model = await load(graph);
  using traces = listen('tensorport:trace');
  using compiles = listen('tensorport:compile');
  const calls = [1, 2, 3].map((n) => runHere(model, { x: hostTensor('float32', [2], [n, 0.5]) }));
  expect((await Promise.all(calls)).map(({ v0 }) => v0.data[0])).toEqual([-1, -2, -3]);
  expect([traces.messages.length, compiles.messages.length]).toEqual([1, 1]);
});

test('nodes may come in any order, and a long chain does not overflow the stack', async () => {
  const graph = new GraphBuilder();
  graph.input('n0', 'float32', [1]);
  for (let at = 30_000; at > 0; at--) graph.node('Identity', [`n${at - 1}`], [`n${at}`]);
  graph.output('n30000', 'float32');
  await using model = await load(graph);
  const { n30000 } = await runHere(model, { n0: hostTensor('float32', [1], [7]) });
  expect([...n30000.data]).toEqual([7]);
});
