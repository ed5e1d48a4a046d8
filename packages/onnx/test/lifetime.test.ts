// What a model holds, and when it lets go.

import { hostTensor } from '@tensorport/core';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { expect, test } from 'vitest';
import { bytesInUse, listen, load, random, runHere, usePadding } from './peer.js';

function withWeights() {
  const graph = new GraphBuilder();
  const x = graph.input('x', 'float32', ['n', 64]);
  graph.output(graph.apply('MatMul', [x, random([64, 100])]), 'float32');
  return graph;
}

test('disposal finishes accepted runs, refuses new ones, and leaves only the outputs', async () => {
  const before = bytesInUse();
  const model = await load(withWeights());
  const pending = model.run({ x: random([2, 64]) });
  const disposal = model.dispose();
  await expect(model.run({ x: random([2, 64]) })).rejects.toMatchObject({ code: 'DISPOSED' });
  await disposal;
  const outputs = await pending;
  expect(await outputs.v0.read()).toHaveLength(200);
  outputs[Symbol.dispose]();
  expect(bytesInUse()).toBe(before);
});

test('an abort at any moment rejects with its reason, and disturbs no other run', async () => {
  const before = bytesInUse();
  const model = await load(withWeights());
  for (const [rows, delay] of [0, 1, 3, 10, 20].entries()) {
    const controller = new AbortController();
    const feeds = { x: random([rows + 1, 64]) };
    const aborted = runHere(model, feeds, { signal: controller.signal }).catch((error) => error);
    const other = rows % 2 ? runHere(model, feeds) : undefined;
    if (delay > 0) await new Promise((resolve) => setTimeout(resolve, delay));
    controller.abort('stop');
    const result = await (other ?? runHere(model, feeds));
    expect(result.v0.shape).toEqual([rows + 1, 100]);
    expect(delay > 0 ? ['stop', result] : ['stop']).toContainEqual(await aborted);
  }
  await model.dispose();
  expect(bytesInUse()).toBe(before);
});

test('old variants make way for new ones with their constants, and come back when needed', async () => {
  usePadding('none');
  const graph = new GraphBuilder();
  graph.node('Neg', [graph.input('x', 'float32', ['n'])], ['negated']);
  graph.node('Add', ['x', random([1000])], ['shifted']);
  for (const name of ['negated', 'shifted']) graph.output(name, 'float32');
  const before = bytesInUse();
  await using model = await load(graph);
  const run = async (n, name = 'negated') => {
    const x = hostTensor('float32', [n], Array(n).fill(0.5));
    return [...(await runHere(model, { x }, { outputs: [name] }))[name].data];
  };
  const shifted = await run(1, 'shifted');
  expect(bytesInUse()).toBe(before + 4000);
  await Promise.all(Array.from({ length: 70 }, (_, n) => run(n + 2)));
  using compiles = listen('tensorport:compile');
  await run(71);
  expect(compiles.messages).toHaveLength(0);
  expect(await run(2)).toEqual([-0.5, -0.5]);
  expect(compiles.messages).toHaveLength(1);
  expect(bytesInUse()).toBe(before);
  expect(await run(1, 'shifted')).toEqual(shifted);
});

test('a model keeps the 64 choices of outputs that it used last', async () => {
  const graph = new GraphBuilder();
  const names = Array.from({ length: 65 }, (_, at) => `y${at}`);
  graph.input('x', 'float32', [1]);
  for (const name of names) {
    graph.node('Identity', ['x'], [name]);
    graph.output(name, 'float32');
  }
  await using model = await load(graph);
  const tracesFor = async (name) => {
    using traces = listen('tensorport:trace');
    await runHere(model, { x: random([1]) }, { outputs: [name] });
    return traces.messages.length;
  };
  for (const name of names.slice(0, 64)) await tracesFor(name);
  const counts = [];
  for (const name of ['y0', 'y64', 'y0', 'y1']) counts.push(await tracesFor(name));
  expect(counts).toEqual([0, 1, 0, 1]);
});
