import { hostTensor } from '@tensorport/core';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { drawsFor } from '@tensorport/test-kit/draws';
import { expect, test } from 'vitest';
import { expectClose, failure, listen, load, openPeer, runHere } from './peer.js';
import { testRandomNodes } from './random-nodes.js';
import { fed } from './single-node.js';

const floats = (count) => Array(count).fill('float32');
const real = (draw, least, most) => draw.maybe({ float: draw.float(least, most) });

function sizes(draw) {
  const [batch, shared, length, past] = [
    draw.int(1, 3),
    draw.int(1, 2),
    draw.int(1, 5),
    draw.int(1, 6),
  ];
  const input = (...shape) => fed(draw.tensor([batch, ...shape]));
  return { batch, shared, heads: shared * draw.int(1, 3), length, past, input };
}

/** The ends of the entries, or a flag for each key of which the first is set. */
function keyMask(draw, batch, keys) {
  return draw.pick([
    undefined,
    fed(draw.filled([batch], 'int32', () => draw.int(1, keys))),
    fed(draw.filled([batch, keys], 'int32', (at) => (at % keys === 0 ? 1 : draw.flag()))),
  ]);
}

function skipping(draw, vectors) {
  const shape = draw.shape(3, 2);
  const [scale, ...optional] = draw.list(vectors, () => draw.tensor(shape.slice(-1)));
  const skip = draw.tensor(draw.pick([shape, shape.slice(1)]));
  return {
    inputs: [fed(draw.tensor(shape)), fed(skip), scale, ...optional.map(draw.maybe)],
    attributes: { epsilon: real(draw, 1e-5, 0.1) },
    absolute: 1e-4,
  };
}

function biased(draw) {
  const shape = draw.shape();
  return { inputs: [fed(draw.tensor(shape)), draw.tensor(shape.slice(-1))] };
}

testRandomNodes({
  Attention(draw) {
    const { batch, shared, heads, length, past, input } = sizes(draw);
    const isFlat = draw.flag();
    const part = (count, size) =>
      isFlat ? input(length, count * size) : input(count, length, size);
    const mask = draw.tensor([
      ...draw.pick([[], [batch, 1], [batch, heads]]),
      length,
      past + length,
    ]);
    const pasts = [input(shared, past, 4), input(shared, past, 6)];
    return {
      inputs: [part(heads, 4), part(shared, 4), part(shared, 6), draw.maybe(fed(mask)), ...pasts],
      attributes: {
        ...(isFlat && { q_num_heads: heads, kv_num_heads: shared }),
        is_causal: draw.flag(),
        scale: real(draw, 0.1, 1),
        softcap: real(draw, 1, 3),
      },
      outputs: floats(3),
      opset: draw.pick([23, 24]),
    };
  },
  RotaryEmbedding(draw) {
    const { batch, heads, length, input } = sizes(draw);
    const width = draw.pick([4, 8]);
    const places = draw.maybe(fed(draw.filled([batch, length], 'int64', () => draw.int(0, 9))));
    const table = () => (places ? draw.tensor([10, width / 2]) : input(length, width / 2));
    return {
      inputs: [
        draw.pick([input(length, heads * 8), input(heads, length, 8)]),
        table(),
        table(),
        places,
      ],
      attributes: { num_heads: heads, rotary_embedding_dim: width % 8, interleaved: draw.flag() },
      opset: 23,
    };
  },
  'com.microsoft.RotaryEmbedding'(draw) {
    const { batch, heads, length, input } = sizes(draw);
    const width = draw.pick([4, 8]);
    const places = draw.filled(draw.pick([[1], [batch, length]]), 'int64', () => draw.int(0, 5));
    const x = draw.pick([input(length, heads * 8), input(heads, length, 8)]);
    return {
      inputs: [x, fed(places), ...draw.list(2, () => draw.tensor([12, width / 2]))],
      attributes: {
        ...(width < 8 && { num_heads: heads, rotary_embedding_dim: width }),
        interleaved: draw.flag(),
      },
    };
  },
  'com.microsoft.Attention'(draw) {
    const { batch, heads, length, past, input } = sizes(draw);
    const cache = draw.maybe(fed(draw.tensor([2, batch, heads, past, 4])));
    const keys = length + (cache ? past : 0);
    const widths = [4, 4, cache ? 4 : 2].map((size) => size * heads);
    const total = widths[0] + widths[1] + widths[2];
    const weights = [draw.tensor([5, total]), draw.tensor([total])];
    const bias = cache ? undefined : draw.maybe(input(heads, length, keys));
    return {
      inputs: [input(length, 5), ...weights, keyMask(draw, batch, keys), cache, bias],
      attributes: {
        num_heads: heads,
        qkv_hidden_sizes: cache ? undefined : widths,
        unidirectional: draw.flag(),
        scale: real(draw, 0.1, 0.5),
      },
      outputs: floats(cache ? 2 : 1),
      absolute: 1e-4,
    };
  },
  'com.microsoft.Attention with ends and starts, or a mask for each query'(draw) {
    const { batch, heads, length, input } = sizes(draw);
    const bound = (at) => (at < batch ? length : draw.int(0, length - 1));
    const mask = draw.pick([
      draw.filled([2 * batch], 'int32', bound),
      draw.filled([batch, length, length], 'int32', (at) => (at % length ? draw.flag() : 1)),
    ]);
    const weights = [draw.tensor([3, heads * 6]), draw.tensor([heads * 6])];
    const inputs = [input(length, 3), ...weights, fed(mask)];
    return { inputs, attributes: { num_heads: heads }, absolute: 1e-4 };
  },
  'com.microsoft.MultiHeadAttention'(draw) {
    const { batch, heads, length, past, input } = sizes(draw);
    const pasts = draw.pick([[], draw.list(2, () => input(heads, past, 4))]);
    const keys = length + (pasts.length && past);
    const bias = draw.maybe(draw.tensor([heads * 12]));
    const masks = [keyMask(draw, batch, keys), draw.maybe(input(heads, length, keys))];
    return {
      inputs: [...draw.list(3, () => input(length, heads * 4)), bias, ...masks, ...pasts],
      attributes: { num_heads: heads, unidirectional: draw.flag(), scale: real(draw, 0.1, 1) },
      outputs: floats(1 + pasts.length),
    };
  },
  'com.microsoft.MultiHeadAttention across'(draw) {
    const { heads, length, past, input } = sizes(draw);
    const shape = draw.pick([
      [past, heads * 4],
      [heads, past, 4],
    ]);
    const inputs = [input(length, heads * 4), input(...shape), input(...shape)];
    return { inputs, attributes: { num_heads: heads } };
  },
  'com.microsoft.GroupQueryAttention on a prompt': (draw) => grouped(draw, sizes(draw), 0),
  'com.microsoft.GroupQueryAttention on a token': (draw) =>
    grouped(draw, { ...sizes(draw), length: 1 }, draw.int(1, 6)),
  'com.microsoft.GroupQueryAttention on more tokens'(draw) {
    const input = (...shape) => fed(draw.tensor([1, ...shape]));
    return grouped(draw, { ...sizes(draw), batch: 1, input }, draw.int(1, 6));
  },
  'com.microsoft.GroupQueryAttention with room in its cache'(draw) {
    const form = { ...sizes(draw), length: 1 };
    const call = grouped(draw, form, draw.int(1, 4));
    const pasts = draw.list(2, () => form.input(form.shared, 9, 16));
    const places = fed(draw.filled([form.batch, 1], 'int64', () => draw.int(0, 4)));
    return { ...call, inputs: call.inputs.toSpliced(3, 2, ...pasts).with(9, places) };
  },
  'com.microsoft.GroupQueryAttention with no past'(draw) {
    const call = grouped(draw, sizes(draw), 0);
    return { ...call, inputs: call.inputs.toSpliced(3, 2, undefined, undefined) };
  },
  'com.microsoft.Gelu': (draw) => ({ inputs: [fed(draw.tensor(draw.shape()))] }),
  'com.microsoft.BiasGelu': biased,
  'com.microsoft.FastGelu': biased,
  'com.microsoft.QuickGelu': (draw) => ({
    inputs: [fed(draw.tensor(draw.shape()))],
    attributes: { alpha: real(draw, 0.5, 2) },
  }),
  'com.microsoft.SkipLayerNormalization': (draw) => skipping(draw, 3),
  'com.microsoft.SkipSimplifiedLayerNormalization': (draw) => skipping(draw, 2),
  SimplifiedLayerNormalization(draw) {
    const shape = draw.shape();
    const axis = draw.axis(shape.length);
    const inputs = [fed(draw.tensor(shape)), draw.tensor(shape.slice(axis))];
    return { inputs, attributes: { axis, epsilon: real(draw, 1e-5, 0.1) } };
  },
  'com.microsoft.EmbedLayerNormalization'(draw) {
    const shape = draw.shape(2);
    const ids = (most) => fed(draw.filled(shape, 'int32', () => draw.int(0, most)));
    const [segmentIds, segments] = draw.pick([[], [ids(1), draw.tensor([2, 8])]]);
    const tables = [draw.tensor([20, 8]), draw.tensor([6, 8]), segments];
    const affine = [draw.tensor([8]), draw.tensor([8])];
    return {
      inputs: [ids(19), segmentIds, ...tables, ...affine, draw.maybe(ids(1)), draw.maybe(ids(5))],
      outputs: ['float32', 'int32', 'float32'],
    };
  },
  'com.microsoft.FusedMatMul'(draw) {
    const [transA, transB, transBatchA, transBatchB] = draw.list(4, draw.flag);
    const [batch, rows, depth, columns] = draw.shape(4);
    const operand = (matrix, isTransposed, hasRowsFirst) => {
      const [first, second] = isTransposed ? matrix.reverse() : matrix;
      return fed(draw.tensor(hasRowsFirst ? [first, batch, second] : [batch, first, second]));
    };
    return {
      inputs: [
        operand([rows, depth], transA, transBatchA),
        operand([depth, columns], transB, transBatchB),
      ],
      attributes: { transA, transB, transBatchA, transBatchB, alpha: real(draw, 0.5, 2) },
    };
  },
});

function grouped(draw, { batch, shared, heads, length, input }, past) {
  const apart = [heads, shared, shared].map((count) => input(length, count * 16));
  const packed = [input(length, (heads + 2 * shared) * 16), undefined, undefined];
  const pasts = draw.list(2, () => input(shared, past, 16));
  const lasts = draw.filled([batch], 'int32', () => length - 1 + draw.int(Math.min(past, 1), past));
  const total = hostTensor('int32', [], [past + length]);
  const tables = draw.list(2, () => draw.filled([12, 8], 'float32', () => draw.float(-1, 1)));
  const [bias, sinks] = [input(heads, length, past + length), draw.tensor([heads])].map(draw.maybe);
  const rotates = draw.flag();
  return {
    inputs: [
      ...draw.pick([apart, packed]),
      ...[...pasts, fed(lasts), fed(total)],
      ...tables.map((table) => (rotates ? table : undefined)),
      ...[undefined, bias, sinks],
    ],
    attributes: {
      num_heads: heads,
      kv_num_heads: shared,
      do_rotary: rotates,
      rotary_interleaved: draw.flag(),
      local_window_size: draw.maybe(draw.int(1, 4)),
      softcap: real(draw, 1, 3),
      scale: real(draw, 0.1, 0.5),
    },
    outputs: floats(3),
  };
}

function decoder() {
  const graph = new GraphBuilder();
  const inputs = [
    graph.input('x', 'float32', [1, 'length', 64]),
    undefined,
    undefined,
    ...['key', 'value'].map((name) => graph.input(name, 'float32', [1, 1, 'past', 16])),
    graph.input('lasts', 'int32', [1]),
    graph.input('total', 'int32', []),
  ];
  const outputs = ['y', 'keys', 'values'];
  graph.node('com.microsoft.GroupQueryAttention', inputs, outputs, {
    num_heads: 2,
    kv_num_heads: 1,
  });
  for (const name of outputs) graph.output(name, 'float32');
  return graph;
}

function step(past, last = past) {
  const draw = drawsFor(past);
  return {
    x: draw.tensor([1, 1, 64]),
    key: draw.tensor([1, 1, past, 16]),
    value: draw.tensor([1, 1, past, 16]),
    lasts: hostTensor('int32', [1], [last]),
    total: hostTensor('int32', [], [past + 1]),
  };
}

test('a growing cache is neither traced nor compiled for each token', async () => {
  await using model = await load(decoder());
  await using peer = await openPeer(decoder().toModel());
  using traces = listen('tensorport:trace');
  using compiles = listen('tensorport:compile');
  for (let past = 33; past < 60; past++) {
    expectClose(await runHere(model, step(past)), await peer.run(step(past)));
  }
  expect(traces.messages.length).toBeLessThanOrEqual(2);
  expect(compiles.messages.length).toBeGreaterThan(0);
  expect(compiles.messages.length).toBeLessThanOrEqual(6);
});

test('a length past the cache is an error that names the node', async () => {
  await using model = await load(decoder());
  await expect(model.run(step(4, 9))).rejects.toMatchObject(
    failure('INVALID_ARGUMENT', 'GroupQueryAttention', 'from 0 to 4', '9'),
  );
});

test('BiasSplitGelu gates the first half of the features with the second', async () => {
  const graph = new GraphBuilder();
  const inputs = [graph.input('x', 'float32', [1, 1, 4]), hostTensor('float32', [4], [1, 1, 1, 1])];
  graph.node('com.microsoft.BiasSplitGelu', inputs, ['y']);
  graph.output('y', 'float32');
  await using model = await load(graph);
  const x = hostTensor('float32', [1, 1, 4], [1, 2, 0, -2]);
  // The normal distribution function is 0.841345 at 1.
  const y = hostTensor('float32', [1, 1, 2], [2 * 0.841345, -3 * (1 - 0.841345)]);
  expectClose(await runHere(model, { x }), { y });
});
