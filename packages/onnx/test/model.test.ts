import { hostTensor } from '@tensorport/core';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import { describe, expect, test } from 'vitest';
import { loadModel } from '../src/index.js';
import { failure, listen, load, random, runHere } from './peer.js';

const floats = (...values) => hostTensor('float32', [values.length], values);

function twoOutputs() {
  const graph = new GraphBuilder();
  const [a, b] = ['a', 'b'].map((name) => graph.input(name, 'float32', ['n']));
  graph.node('Sub', [a, b], ['difference']);
  graph.node('Add', [a, b], ['sum']);
  graph.output('difference', 'float32', ['n']);
  graph.output('sum', 'float32', ['n']);
  return graph;
}

async function expectWorking(model) {
  const { difference } = await runHere(model, { b: floats(1, 2), a: floats(10, 30) });
  expect([...difference.data]).toEqual([9, 28]);
}

describe('running', () => {
  test('a model describes its inputs and outputs, and key order does not matter', async () => {
    await using model = await load(twoOutputs());
    expect(model.inputs).toEqual(
      ['a', 'b'].map((name) => ({ name, dtype: 'float32', shape: ['n'] })),
    );
    expect(model.outputs.map(({ name }) => name)).toEqual(['difference', 'sum']);
    await expectWorking(model);
  });

  test('only the outputs that were asked for come back', async () => {
    await using model = await load(twoOutputs());
    const results = await runHere(model, { a: floats(1), b: floats(2) }, { outputs: ['sum'] });
    expect(results).toEqual({ sum: floats(3) });
  });

  test('a host input may be reused as soon as run returns', async () => {
    await using model = await load(twoOutputs());
    const a = floats(5, 6);
    const pending = runHere(model, { a, b: floats(1, 1) });
    a.data.fill(0);
    expect([...(await pending).sum.data]).toEqual([6, 7]);
  });

  test('outputs feed the next run, and a donated one is disposed', async () => {
    await using model = await load(twoOutputs());
    using first = await model.run({ a: floats(5, 6), b: floats(1, 2) });
    const feeds = { a: first.sum, b: first.difference };
    const second = await runHere(model, feeds, { donate: [first.sum] });
    expect([...second.difference.data]).toEqual([2, 4]);
    await expect(first.sum.read()).rejects.toMatchObject({ code: 'DISPOSED' });
    expect([...(await first.difference.read())]).toEqual([4, 4]);
  });

  test('an input that has an initializer is optional', async () => {
    const graph = twoOutputs();
    graph.weight(floats(1, 2), 'b');
    await using model = await load(graph);
    expect(model.inputs.map(({ name }) => name)).toEqual(['a']);
    expect((await runHere(model, { a: floats(1, 1) })).sum).toEqual(floats(2, 3));
    expect((await runHere(model, { a: floats(1, 1), b: floats(7, 7) })).sum).toEqual(floats(8, 8));
  });

  test('an input of no stated rank takes any, and may be an output too', async () => {
    const graph = new GraphBuilder();
    graph.output(graph.input('__proto__', 'float32'), 'float32');
    await using model = await load(graph);
    for (const shape of [[], [2, 3]]) {
      using outputs = await model.run({ ['__proto__']: random(shape) });
      expect(await Object.values(outputs)[0].read()).toEqual(random(shape).data);
    }
  });

  test('after warmUp those shapes compile nothing', async () => {
    await using model = await load(twoOutputs());
    await model.warmUp([{ a: [2], b: [2] }]);
    using compiles = listen('tensorport:compile');
    await expectWorking(model);
    expect(compiles.messages).toEqual([]);
    await expect(model.warmUp([{ a: [2] }])).rejects.toMatchObject(
      failure('INVALID_ARGUMENT', '"b"'),
    );
  });

  test('warmUp goes on through the stages that a long graph is cut into', async () => {
    const graph = new GraphBuilder();
    const size = graph.apply('Shape', [graph.input('x', 'int32', ['n'])]);
    let total = 'x';
    for (let node = 0; node < 2000; node++) total = graph.apply('Add', [total, 'x']);
    graph.node('Reshape', [graph.apply('Neg', [total]), size], ['y']);
    graph.output('y', 'int32');
    await using model = await load(graph);
    using variants = listen('tensorport:variant');
    await model.warmUp([{ x: [2] }]);
    const { y } = await runHere(model, { x: hostTensor('int32', [2], [1, -2]) });
    expect([...y.data]).toEqual([-2001, 4002]);
    expect(variants.messages.map(({ reason }) => reason)).toEqual(['warm-up', 'warm-up']);
  });

  test('models without a client share one, which is replaced if it is disposed', async () => {
    const open = () => loadModel(twoOutputs().toModel());
    const [first, second] = await Promise.all([open(), open()]);
    expect(second.client).toBe(first.client);
    await first.client.dispose();
    const third = await open();
    await expectWorking(third);
    await third.client.dispose();
  });
});

describe('bad input', () => {
  const [a, b] = [floats(1, 2), floats(3, 4)];
  test.each([
    ['a missing input', [{ a }], ['"b" is missing', '"a", "b"']],
    ['an unknown input', [{ a, b, c: a }], ['no input "c"', '"a", "b"']],
    ['an unknown output', [{ a, b }, { outputs: ['total'] }], ['"total"', '"difference", "sum"']],
    ['the wrong dtype', [{ a, b: ints(1, 2) }], ['"b" must be float32 [n], but is int64 [2]']],
    ['the wrong rank', [{ a, b: random([1, 2]) }], ['float32 [n], but is float32 [1, 2]']],
    ['no tensor', [{ a, b: [3, 4] }], ['"b" must be a tensor']],
    ['no feeds', [null], ['feeds must be an object']],
    ['sizes that clash', [{ a, b: floats(1, 2, 3) }], ['"difference_node" (Sub)', '[2]', '[3]']],
  ])('%s', async (_, call, parts) => {
    await using model = await load(twoOutputs());
    await expect(model.run(...call)).rejects.toMatchObject(failure('INVALID_ARGUMENT', ...parts));
    await expectWorking(model);
  });

  test.each([4, -5, 2 ** 40])('the index %i is out of range', async (index) => {
    const graph = new GraphBuilder();
    const table = graph.input('table', 'float32', ['size']);
    graph.output(graph.apply('Gather', [table, graph.input('at', 'int64', ['n'])]), 'float32');
    await using model = await load(graph);
    await expect(
      model.run({ table: floats(5, 6, 7, 8), at: ints(0, index) }),
    ).rejects.toMatchObject(
      failure(
        'INVALID_ARGUMENT',
        `"v0_node" (Gather): an index must be from -4 to 3, but is ${index}`,
      ),
    );
    const { v0 } = await runHere(model, { table: floats(5, 6, 7, 8), at: ints(-4, 3) });
    expect(v0).toEqual(floats(5, 8));
  });

  test('an integer is divided by zero', async () => {
    const graph = new GraphBuilder();
    graph.output(graph.apply('Div', [ints(6), graph.input('x', 'int64', ['n'])]), 'int64');
    await using model = await load(graph);
    await expect(model.run({ x: ints(2, 0) })).rejects.toMatchObject(
      failure('INVALID_ARGUMENT', '(Div)', 'zero'),
    );
  });

  test('a shape that no memory could hold is refused before the runtime sees it', async () => {
    const graph = new GraphBuilder();
    const huge = graph.apply('ConstantOfShape', [graph.input('shape', 'int64', [2])]);
    graph.output(huge, 'float32');
    await using model = await load(graph);
    await expect(model.run({ shape: ints(2 ** 40, 2 ** 40) })).rejects.toMatchObject({
      code: 'LIMIT_EXCEEDED',
    });
  });
});
