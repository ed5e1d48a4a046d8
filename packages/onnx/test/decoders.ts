// One layer of attention with a cache, in each of the ways that exporters write it.

import { hostTensor } from '@tensorport/core';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';

const [HEADS, SHARED, DEPTH] = [4, 2, 32];
const BY_HEAD = [0, 2, 1, 3];
const SWAPPED = [0, 1, 3, 2];

/** The sizes of a cache, with `past` for its growing axis. */
const GROUPED = ['batch', SHARED, 'past', DEPTH];
const PLAIN = GROUPED.with(1, HEADS);

function split(graph, x, heads) {
  const rows = graph.apply('Reshape', [x, ints(0, 0, heads, DEPTH)]);
  return graph.apply('Transpose', [rows], { perm: BY_HEAD });
}

/** Transformers' `repeat_kv`. */
function repeated(graph, x) {
  const expanded = graph.apply('Expand', [
    graph.apply('Unsqueeze', [x, ints(2)]),
    ints(1, 1, HEADS / SHARED, 1, 1),
  ]);
  return graph.apply('Reshape', [expanded, ints(0, HEADS, -1, DEPTH)]);
}

function attend(graph, turnedKeys, values, output) {
  const products = graph.apply('MatMul', [split(graph, 'q', HEADS), turnedKeys]);
  const scores = graph.apply('Mul', [products, hostTensor('float32', [], [DEPTH ** -0.5])]);
  graph.node('MatMul', [graph.apply('Softmax', [scores], { axis: -1 }), values], [output]);
}

function groupedLayer(graph, [y, key, value], hasPast = true) {
  for (const [at, present] of [key, value].entries()) {
    const rows = split(graph, 'kv'[at], SHARED);
    graph.node('Concat', hasPast ? [`past${at}`, rows] : [rows], [present], { axis: -2 });
  }
  const turned = graph.apply('Transpose', [repeated(graph, key)], { perm: SWAPPED });
  attend(graph, turned, repeated(graph, value), y);
}

const OUTPUTS = ['y', 'present0', 'present1'];
const PAST = ['past0', 'past1'];

/** Each writes `y` and the presents from `q`, `k`, `v` and the pasts, whose shapes are `caches`. */
export const DECODERS = {
  'Concat with repeated heads': {
    caches: [GROUPED, GROUPED],
    write: (graph) => groupedLayer(graph, OUTPUTS),
  },
  'Concat in a branch': {
    caches: [GROUPED, GROUPED],
    write(graph) {
      const [then_branch, else_branch] = ['then', 'else'].map((name) => {
        const branch = new GraphBuilder(name);
        const outputs = OUTPUTS.map((output) => `${name} ${output}`);
        groupedLayer(branch, outputs, name === 'then');
        for (const output of outputs) branch.output(output, 'float32');
        return { graph: branch.graph };
      });
      graph.node('If', ['use_cache_branch'], OUTPUTS, { then_branch, else_branch });
    },
  },
  'Concat on the last axis': {
    caches: [['batch', HEADS, DEPTH, 'past'], PLAIN],
    write(graph) {
      const turned = graph.apply('Transpose', [split(graph, 'q', HEADS)], { perm: SWAPPED });
      graph.node('Concat', ['past0', turned], ['present0'], { axis: 3 });
      graph.node('Concat', ['past1', split(graph, 'q', HEADS)], ['present1'], { axis: 2 });
      attend(graph, 'present0', 'present1', 'y');
    },
  },
  'Concat between transposes': {
    caches: [PLAIN, PLAIN],
    write(graph) {
      const rows = graph.apply('Reshape', ['q', ints(0, 0, HEADS, DEPTH)]);
      const parts = [
        graph.apply('Transpose', ['past0'], { perm: SWAPPED }),
        graph.apply('Transpose', [rows], { perm: [0, 2, 3, 1] }),
      ];
      const turned = graph.apply('Concat', parts, { axis: 3 });
      graph.node('Transpose', [turned], ['present0'], { perm: SWAPPED });
      graph.node('Concat', ['past1', split(graph, 'q', HEADS)], ['present1'], { axis: 2 });
      attend(graph, turned, 'present1', 'y');
    },
  },
  Attention: {
    caches: [GROUPED, GROUPED],
    write: (graph) =>
      graph.node('Attention', ['q', 'k', 'v', undefined, ...PAST], OUTPUTS, {
        q_num_heads: HEADS,
        kv_num_heads: SHARED,
        is_causal: 1,
      }),
  },
  GroupQueryAttention: {
    caches: [GROUPED, GROUPED],
    write: (graph) =>
      graph.node(
        'com.microsoft.GroupQueryAttention',
        ['q', 'k', 'v', ...PAST, 'lasts', 'total'],
        OUTPUTS,
        { num_heads: HEADS, kv_num_heads: SHARED },
      ),
  },
  MultiHeadAttention: {
    caches: [PLAIN, PLAIN],
    write: (graph) =>
      graph.node(
        'com.microsoft.MultiHeadAttention',
        ['q', 'q', 'q', undefined, undefined, undefined, ...PAST],
        OUTPUTS,
        { num_heads: HEADS, unidirectional: 1 },
      ),
  },
  "com.microsoft's Attention": {
    caches: [[2, ...PLAIN]],
    write(graph, draw) {
      const width = HEADS * DEPTH;
      const layer = [draw.tensor([width, 3 * width]), draw.tensor([3 * width])];
      const x = graph.apply('Div', ['q', hostTensor('float32', [], [width])]);
      graph.node(
        'com.microsoft.Attention',
        [x, ...layer, undefined, 'past0'],
        OUTPUTS.slice(0, 2),
        {
          num_heads: HEADS,
          unidirectional: 1,
        },
      );
    },
  },
};

/** The model of one of `DECODERS`, and its feeds. */
export function decoderOf({ caches, write }, draw, batch = 2) {
  const graph = new GraphBuilder();
  const widths = { q: HEADS * DEPTH, k: SHARED * DEPTH, v: SHARED * DEPTH };
  for (const [name, width] of Object.entries(widths))
    graph.input(name, 'float32', ['batch', 1, width]);
  graph.input('use_cache_branch', 'bool', [1]);
  graph.input('lasts', 'int32', ['batch']);
  graph.input('total', 'int32', []);
  graph.output('y', 'float32');
  for (const [at, shape] of caches.entries()) {
    graph.input(`past${at}`, 'float32', shape);
    graph.output(`present${at}`, 'float32');
  }
  write(graph, draw);
  const sized = (shape, past) => shape.map((size) => ({ batch, past })[size] ?? size);
  return {
    bytes: graph.toModel(23),
    cacheOf: (past) => caches.map((shape) => draw.tensor(sized(shape, past))),
    tokenAt: (past) => ({
      ...Object.fromEntries(
        Object.entries(widths).map(([name, width]) => [name, draw.tensor([batch, 1, width])]),
      ),
      use_cache_branch: hostTensor('bool', [1], [1]),
      lasts: hostTensor('int32', [batch], Array(batch).fill(past)),
      total: hostTensor('int32', [], [past + 1]),
    }),
  };
}
