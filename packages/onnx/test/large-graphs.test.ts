import { createClient, hostTensor } from '@tensorport/core';
import { GraphBuilder } from '@tensorport/onnx-builder';
import pjrt from '@tensorport/pjrt';
import { expect, test } from 'vitest';
import { loadModel } from '../src/index.js';
import { listen, runHere, useEmptyCache } from './peer.js';

test('a chain of 100,000 nodes runs, as programs of a bounded length', {
  timeout: 300_000,
}, async () => {
  const graph = new GraphBuilder();
  let total = graph.input('x', 'int32', [2]);
  for (let node = 0; node < 100_000; node++) total = graph.apply('Add', [total, 'x']);
  graph.output(total, 'int32');
  // Its programs are all alike, so with a cache they cost one compile.
  await useEmptyCache();
  await using client = await createClient(pjrt);
  await using model = await loadModel(graph.toModel(), { client });
  using traces = listen('tensorport:trace');
  const outputs = await runHere(model, { x: hostTensor('int32', [2], [1, -3]) });
  expect([...outputs[total].data]).toEqual([100_001, -300_003]);
  expect(traces.messages).toHaveLength(50);
});
