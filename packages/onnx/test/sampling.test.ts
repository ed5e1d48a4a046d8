import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hostTensor, toFloat32 } from '@tensorport/core';
import { GraphBuilder, ints, typeCode } from '@tensorport/onnx-builder';
import { describe, expect, onTestFinished, test } from 'vitest';
import { loadModel } from '../src/index.js';
import { client, failure, random, runHere, usePadding } from './peer.js';

const COUNT = 20_000;

const filled = (value) => hostTensor('float32', [COUNT], new Array(COUNT).fill(value));
const flag = (value) => hostTensor('bool', [], [Number(value)]);
const number = (value) => hostTensor('float32', [], [value]);
const mean = (values) => values.reduce((sum, x) => sum + Number(x), 0) / values.length;

function single(operator, inputs, attributes, dtype = 'float32') {
  const graph = new GraphBuilder();
  graph.node(operator, inputs, ['y'], attributes);
  graph.output('y', dtype);
  return graph;
}

/** The output `y` of each call in turn, on one load of the model. */
async function runs(source, calls, options = {}) {
  await using model = await loadModel(source.toModel?.() ?? source, { client, ...options });
  const results = [];
  for (const feeds of calls) {
    const { y } = await runHere(model, feeds);
    results.push([...(y.dtype === 'float16' ? toFloat32(y) : y.data)]);
  }
  return results;
}

const sample = async (...node) => (await runs(single(...node), [{}], { seed: 1 }))[0];

/** Allows four standard errors. */
function expectShare(values, predicate, chance) {
  const error = Math.sqrt((chance * (1 - chance)) / values.length);
  expect(Math.abs(mean(values.map(predicate)) - chance)).toBeLessThanOrEqual(4 * error);
}

describe('distributions', () => {
  test.each(['float16', 'float32', 'float64'])('RandomUniform of %s', async (dtype) => {
    const attributes = {
      shape: [200, 100],
      low: { float: -1 },
      high: { float: 3 },
      dtype: typeCode(dtype),
    };
    const values = await sample('RandomUniform', [], attributes, dtype);
    expectShare(values, (x) => x >= -1 && x < 3, 1);
    for (const limit of [-0.9, 0, 1, 2.5]) expectShare(values, (x) => x < limit, (limit + 1) / 4);
    for (const lag of [1, 100])
      expectShare(values, (x, at) => x < 1 === values.at(at - lag) < 1, 0.5);
  });

  test.each(['float32', 'float64'])('RandomNormal of %s', async (dtype) => {
    const attributes = {
      shape: [COUNT],
      mean: { float: 5 },
      scale: { float: 2 },
      dtype: typeCode(dtype),
    };
    const values = await sample('RandomNormal', [], attributes, dtype);
    const table = [
      [-3, 0.00135],
      [-1, 0.15866],
      [0, 0.5],
      [0.5, 0.69146],
      [2, 0.97725],
    ];
    for (const [z, chance] of table) expectShare(values, (x) => x < 5 + 2 * z, chance);
  });

  test.each([0, 0.3, 1])('Bernoulli of %d', async (chance) => {
    expectShare(await sample('Bernoulli', [filled(chance)], {}), (x) => x === 1, chance);
  });

  test('Multinomial', async () => {
    const chances = [
      [0.1, 0, 0.9],
      [0.5, 0.3, 0.2],
    ];
    const logits = hostTensor(
      'float32',
      [2, 3],
      chances.flat().map((p) => Math.log(p) + 500),
    );
    const values = await sample('Multinomial', [logits], { sample_size: COUNT }, 'int32');
    for (const [row, ofRow] of chances.entries()) {
      const drawn = values.slice(row * COUNT, (row + 1) * COUNT);
      for (const [at, chance] of ofRow.entries()) expectShare(drawn, (x) => x === at, chance);
    }
  });

  test('Dropout scales what it keeps in training, and otherwise keeps all', async () => {
    const graph = single('Dropout', [filled(3), number(0.25), 'training'], { seed: 4 });
    graph.input('training', 'bool', []);
    const [trained, inferred] = await runs(
      graph,
      [true, false].map((x) => ({ training: flag(x) })),
    );
    expectShare(trained, (x) => x === 4, 0.75);
    expectShare(trained, (x) => x === 4 || x === 0, 1);
    expectShare(inferred, (x) => x === 3, 1);
  });
});

describe('streams', () => {
  const noise = (attributes = {}) => {
    const graph = single('RandomNormalLike', ['x'], attributes);
    graph.input('x', 'float32', ['n', 'm']);
    return graph;
  };
  const calls = [{ x: random([3, 5]) }, { x: random([3, 5]) }, { x: random([2, 3]) }];
  const expectDistinct = (values) => expect(new Set(values).size).toBe(values.length);

  test('differ from run to run and from load to load', async () => {
    expectDistinct([await runs(noise(), calls), await runs(noise(), calls)].flat().map(String));
  });

  test('repeat under one seed, whatever the padding', async () => {
    const first = await runs(noise(), calls, { seed: 7 });
    expectDistinct([first, await runs(noise(), calls, { seed: 8 })].flat(2));
    for (const mode of ['none', 'high']) {
      usePadding(mode);
      expect(await runs(noise(), calls, { seed: 7 })).toEqual(first);
    }
  });

  test("repeat under a node's seed, whatever the model's", async () => {
    const graph = noise({ seed: { float: 0.5 } });
    const first = await runs(graph, calls);
    expectDistinct(first.flat());
    expect(await runs(graph, calls, { seed: 3 })).toEqual(first);
  });

  test('differ between nodes, and between the iterations of nested loops', async () => {
    const repeat = (graph, fill) => {
      const body = new GraphBuilder(`${fill.name}_`);
      body.input('i', 'int64', []);
      body.output(body.input('going', 'bool', []), 'bool');
      body.output(fill(body), 'float32');
      return graph.apply('Loop', [hostTensor('int64', [], [3]), flag(true)], { body });
    };
    const draw = (graph) => graph.apply('RandomUniformLike', [random([2])], { seed: { float: 1 } });
    const inner = (graph) => graph.apply('Concat', [draw(graph), draw(graph)], { axis: 0 });
    const outer = (graph) => repeat(graph, inner);
    const graph = new GraphBuilder();
    graph.node('Identity', [repeat(graph, outer)], ['y']);
    graph.output('y', 'float32');
    const values = (await runs(graph, [{}, {}])).flat();
    expect(values).toHaveLength(72);
    expectDistinct(values);
  });

  test('reach a stage after the first', async () => {
    const graph = new GraphBuilder();
    const size = graph.apply('Cast', [graph.input('n', 'float32', [1])], { to: typeCode('int64') });
    graph.node('RandomUniformLike', [graph.apply('ConstantOfShape', [size])], ['y']);
    graph.output('y', 'float32');
    const sized = [4, 6].map((n) => ({ n: hostTensor('float32', [1], [n]) }));
    const values = (await runs(graph, sized, { seed: 1 })).flat();
    expect(values).toHaveLength(10);
    expectDistinct(values);
  });

  test('are the same in a saved model', async () => {
    const folder = await mkdtemp(join(tmpdir(), 'tensorport-sampling-'));
    onTestFinished(() => rm(folder, { recursive: true }));
    const path = join(folder, 'noise.tpm');
    await using model = await loadModel(noise().toModel(), { client });
    await model.warmUp([{ x: [3, 5] }]);
    await model.save(path, { shapes: [{ x: [4, 6] }] });
    expect(await runs(path, calls, { seed: 7 })).toEqual(await runs(noise(), calls, { seed: 7 }));
  });
});

test.each([
  [single('Dropout', [random([2]), number(1), flag(true)], {}), {}, 'BAD_FILE', 'less than 1'],
  [single('RandomNormalLike', [ints(1)], {}), {}, 'BAD_FILE', 'cannot draw int64'],
  [single('RandomNormal', [], { shape: [2] }), { seed: 0.5 }, 'INVALID_ARGUMENT', 'seed'],
])('bad input is refused (%#)', (graph, options, code, text) =>
  expect(runs(graph, [{}], options)).rejects.toMatchObject(failure(code, text)),
);
