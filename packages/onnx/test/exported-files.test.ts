// Whole files as tools write them: sparse weights, old loops, and what a graph leaves unsaid.

import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hostTensor } from '@tensorport/core';
import { GraphBuilder, ints, typeCode } from '@tensorport/onnx-builder';
import { describe, expect, onTestFinished, test } from 'vitest';
import { loadModel } from '../src/index.js';
import { client, expectAgreement, failure, load, random, runHere } from './peer.js';

describe('a sparse tensor', () => {
  const values = hostTensor('float32', [3], [2, -3, 5]);
  const flat = { shape: [3, 4], values, indices: ints(1, 6, 11) };

  function multiplying(sparse, isConstant = false) {
    const graph = new GraphBuilder();
    const w = isConstant
      ? graph.apply('Constant', [], { sparse_value: sparse })
      : graph.weight(sparse);
    graph.node('MatMul', [graph.input('x', 'float32', ['n', 3]), w], ['y']);
    graph.output('y', 'float32');
    return graph;
  }

  test.each([
    ['flat positions', flat],
    ['coordinates', { ...flat, indices: hostTensor('int64', [3, 2], [0, 1, 1, 0, 2, 3]) }],
    ['narrow positions', { ...flat, indices: hostTensor('int8', [3], [0, 4, 9]) }],
    ['no values', { ...flat, values: random([0]), indices: ints() }],
  ])('with %s is a constant or an initializer', async (_, sparse) => {
    for (const isConstant of [true, false]) {
      await expectAgreement(multiplying(sparse, isConstant), [{ x: random([2, 3]) }]);
    }
  });

  test('may keep its values in another file', async () => {
    const folder = await mkdtemp(join(tmpdir(), 'tensorport-sparse-'));
    onTestFinished(() => rm(folder, { recursive: true }));
    const outside = { dtype: 'float32', shape: [3], external: { location: 'values.bin' } };
    await writeFile(join(folder, 'values.bin'), values.data);
    await writeFile(
      join(folder, 'model.onnx'),
      multiplying({ ...flat, values: outside }).toModel(),
    );
    await using model = await loadModel(join(folder, 'model.onnx'), { client });
    const { y } = await runHere(model, { x: hostTensor('float32', [1, 3], [1, 1, 1]) });
    expect([...y.data]).toEqual([0, 2, -3, 5]);
  });

  test.each([
    [{ indices: ints(1, 6, 12) }, 'BAD_FILE', 'from 0 to 11, but is 12'],
    [{ indices: ints(-1, 6, 7) }, 'BAD_FILE', 'but is -1'],
    [{ indices: hostTensor('int64', [3, 2], [0, 4, 1, 0, 2, 3]) }, 'BAD_FILE', 'from 0 to 3'],
    [{ indices: ints(1, 6) }, 'BAD_FILE', 'int64 [3] or [3, 2]'],
    [{ indices: values }, 'BAD_FILE', 'but are float32 [3]'],
    [{ shape: [3, -4] }, 'BAD_FILE', 'impossible size'],
    [{ shape: [2 ** 20, 2 ** 20] }, 'LIMIT_EXCEEDED', 'sparse tensors fill more than'],
  ])('is refused where it is bad (%#)', async (change, code, text) => {
    await expect(load(multiplying({ ...flat, ...change }))).rejects.toMatchObject(
      failure(code, text),
    );
  });
});

describe('Scan of operator set 8', () => {
  function scanning(hasLengths) {
    const body = new GraphBuilder('b');
    const [state, a, b] = ['state', 'a', 'b'].map((name) => body.input(name, 'float32', [2]));
    const next = body.apply('Add', [body.apply('Mul', [state, a]), b]);
    body.output(next, 'float32', [2]);
    body.output(body.apply('Mul', [next, 'gain']), 'float32', [2]);
    const graph = new GraphBuilder();
    graph.input('gain', 'float32', [2]);
    const inputs = [
      hasLengths ? graph.input('lengths', 'int64', ['n']) : undefined,
      graph.input('initial', 'float32', ['n', 2]),
      ...['x', 'y'].map((name) => graph.input(name, 'float32', ['n', 't', 2])),
    ];
    graph.node('Scan', inputs, ['last', 'all'], { body, num_scan_inputs: 2, directions: [0, 1] });
    for (const name of ['last', 'all']) graph.output(name, 'float32');
    return graph;
  }
  const feeds = (n, t) => ({
    gain: random([2]),
    initial: random([n, 2]),
    x: random([n, t, 2]),
    y: random([n, t, 2], 'float32', 2),
  });

  test('scans each entry of a batch', () =>
    expectAgreement(scanning(false), [feeds(2, 3), feeds(1, 4)], { opset: 8 }));

  test("stops at each entry's length, and checks it", async () => {
    const call = (...lengths) => ({ ...feeds(3, 4), lengths: ints(...lengths) });
    await expectAgreement(scanning(true), [call(2, 4, 1)], { opset: 8 });
    await using model = await load(scanning(true), 8);
    await expect(model.run(call(5, 1, 1))).rejects.toMatchObject(
      failure('INVALID_ARGUMENT', '(Scan)', 'from 1 to 4, but is 5'),
    );
  });
});

test('an output with only a name gets its dtype from the graph', async () => {
  const graph = new GraphBuilder();
  const x = graph.input('x', 'float32', ['n']);
  graph.node('TopK', [x, ints(2)], ['top', 'places']);
  graph.node('Less', ['top', hostTensor('float32', [], [0])], ['isLow']);
  graph.node('Where', ['isLow', 'places', graph.apply('Shape', [x])], ['chosen']);
  graph.node('Neg', [graph.apply('Cast', ['chosen'], { to: typeCode('float64') })], ['wide']);
  for (const name of ['top', 'places', 'isLow', 'chosen', 'wide']) graph.untypedOutput(name);
  await expectAgreement(graph, [{ x: random([5]) }]);
  await using model = await load(graph);
  const dtypes = model.outputs.map(({ dtype }) => dtype);
  expect(dtypes).toEqual(['float32', 'int64', 'bool', 'int64', 'float64']);
});

test('the last constant of a name counts', () => {
  const graph = new GraphBuilder();
  graph.weight(random([2]), 'w');
  for (const seed of [2, 3])
    graph.node('Constant', [], ['w'], { value: random([2], 'float32', seed) });
  graph.output(graph.apply('Add', [graph.input('x', 'float32', [2]), 'w']), 'float32');
  return expectAgreement(graph, [{ x: random([2]) }]);
});

test('a domain need not be imported', () => {
  // A builder imports the domains of its own nodes, and not those of a subgraph.
  const branch = new GraphBuilder('b');
  branch.output(branch.apply('com.microsoft.Gelu', ['x']), 'float32');
  const graph = new GraphBuilder();
  graph.input('x', 'float32', [3]);
  const branches = { then_branch: branch, else_branch: branch };
  graph.output(graph.apply('If', [hostTensor('bool', [], [1])], branches), 'float32');
  return expectAgreement(graph, [{ x: random([3]) }]);
});
