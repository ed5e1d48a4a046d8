// LinearAttention is compared with its recurrence, and FlexAttention with the peer's Attention.

import { hostTensor } from '@tensorport/core';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { drawsFor, seedsUpTo } from '@tensorport/test-kit/draws';
import { expect, test } from 'vitest';
import { expectClose, failure, load, openPeer, runHere, usePadding } from './peer.js';

function graphOf(operator, feeds, inputs, outputs, attributes) {
  const graph = new GraphBuilder();
  for (const [name, { shape }] of Object.entries(feeds)) {
    graph.input(
      name,
      'float32',
      shape.map((_, axis) => `${name}${axis}`),
    );
  }
  graph.node(
    operator,
    inputs.map((name) => (name in feeds ? name : undefined)),
    outputs,
    attributes,
  );
  for (const name of outputs) graph.output(name, 'float32');
  return graph;
}

function recurrence({ q, k, v, past, decay, beta }, sharing) {
  const [batch, heads, depth, width] = past.shape;
  const length = q.shape[1];
  const state = [...past.data];
  const y = [];
  const indices = (count) => [...Array(count).keys()];
  for (const token of indices(batch * length)) {
    for (const head of indices(heads)) {
      const row = token * heads + head;
      const cell = (d, e) => ((Math.floor(token / length) * heads + head) * depth + d) * width + e;
      const read = (x, at, e) =>
        indices(depth).reduce((sum, d) => sum + x.data[at * depth + d] * state[cell(d, e)], 0);
      for (const e of indices(width)) {
        for (const d of indices(depth)) state[cell(d, e)] *= Math.exp(decay?.data[row] ?? 0);
        const value = v.data[row * width + e];
        const written = beta ? beta.data[row] * (value - read(k, row, e)) : value;
        for (const d of indices(depth)) state[cell(d, e)] += k.data[row * depth + d] * written;
      }
      for (const reader of indices(sharing)) {
        y.push(...indices(width).map((e) => read(q, row * sharing + reader, e) / Math.sqrt(depth)));
      }
    }
  }
  return {
    y: hostTensor('float32', [batch, length, heads * sharing * width], y),
    state: hostTensor('float32', past.shape, state),
  };
}

const LINEAR_INPUTS = ['q', 'k', 'v', 'past', 'decay', 'beta'];

test.for(seedsUpTo(4))('LinearAttention follows its recurrence on draw %i', async (seed) => {
  if (seed % 2 === 0) usePadding('high');
  const draw = drawsFor(`linear ${seed}`);
  const rule = ['gated_delta', 'linear', 'delta', 'gated'][(seed + 2) % 4];
  const [batch, length, heads, sharing, depth, width] = draw.shape(6, 1, 4);
  const tokens = (size, least = -1, most = 1) =>
    draw.filled([batch, length, heads * size], 'float32', () => draw.float(least, most));
  const feeds = {
    ...{ q: tokens(sharing * depth), k: tokens(depth), v: tokens(width) },
    past: draw.tensor([batch, heads, depth, width]),
    ...(rule.includes('gated') && { decay: tokens(1, -1, 0) }),
    ...(rule.includes('delta') && { beta: tokens(1, 0, 1) }),
  };
  const attributes = { q_num_heads: heads * sharing, kv_num_heads: heads, update_rule: rule };
  const graph = graphOf('LinearAttention', feeds, LINEAR_INPUTS, ['y', 'state'], attributes);
  await using model = await load(graph, 27);
  expectClose(await runHere(model, feeds), recurrence(feeds, sharing));
});

test('LinearAttention refuses a rule whose input is missing', async () => {
  const x = drawsFor('missing').tensor([1, 2, 4]);
  const feeds = { q: x, k: x, v: x };
  const attributes = { q_num_heads: 1, kv_num_heads: 1, update_rule: 'gated' };
  const graph = graphOf('LinearAttention', feeds, LINEAR_INPUTS, ['y'], attributes);
  await using model = await load(graph, 27);
  await expect(model.run(feeds)).rejects.toMatchObject(failure('BAD_FILE', 'gated', 'decay'));
});

test.for(seedsUpTo(2))('FlexAttention with tanh is a soft cap on draw %i', async (seed) => {
  if (seed % 2 === 0) usePadding('high');
  const draw = drawsFor(`flex ${seed}`);
  const [batch, heads, sharing, queries, keys, size] = draw.shape(6, 1, 4);
  const feeds = {
    q: draw.tensor([batch, heads * sharing, queries, size]),
    k: draw.tensor([batch, heads, keys, size]),
    v: draw.tensor([batch, heads, keys, size]),
  };
  const cap = new GraphBuilder('cap');
  cap.output(cap.apply('Tanh', [cap.input('scores', 'float32')]), 'float32');
  const single = (operator, attributes) =>
    graphOf(operator, feeds, ['q', 'k', 'v'], ['y'], attributes);
  await using model = await load(single('ai.onnx.preview.FlexAttention', { score_mod: cap }), 26);
  await using peer = await openPeer(single('Attention', { softcap: { float: 1 } }).toModel(23));
  expectClose(await runHere(model, feeds), await peer.run(feeds));
});
