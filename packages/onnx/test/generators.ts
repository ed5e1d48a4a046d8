// Tiny language models in the forms that onnxruntime's searches call. Every input bears on the logits.

import { hostTensor } from '@tensorport/core';
import { GraphBuilder, ints, typeCode } from '@tensorport/onnx-builder';
import { random } from './peer.js';

const [HEADS, DEPTH, WIDTH] = [2, 4, 8];
const cache = (length) => ['rows', HEADS, length, DEPTH];
const toFloat = { to: typeCode('float32') };

/** The parts of a subgraph for a vocabulary of `size`. */
function layersOf(prefix, size) {
  const graph = new GraphBuilder(prefix);
  const op = (operator, ...inputs) => graph.apply(operator, inputs);
  const byHead = (x) =>
    graph.apply('Transpose', [op('Reshape', x, ints(0, 0, HEADS, DEPTH))], { perm: [0, 2, 1, 3] });
  const give = (name, x, shape) => {
    graph.node('Identity', [x], [name]);
    graph.output(name, 'float32', shape);
    return name;
  };
  return {
    graph,
    op,
    byHead,
    give,
    embed: (ids, seed = 1) => op('Gather', random([size, WIDTH], 'float32', seed), ids),
    /** Each place of a cache counts by its position, so their order matters. */
    digest(rows, mask?) {
      const marks = mask && op('Unsqueeze', graph.apply('Cast', [mask], toFloat), ints(1, 3));
      const seen = marks ? op('Mul', rows, marks) : rows;
      const sums = op('Mul', op('CumSum', seen, hostTensor('int64', [], [2])), seen);
      return op('Reshape', op('ReduceSum', sums, ints(2)), ints(0, 1, WIDTH));
    },
    logits(...parts) {
      const mixed = op(
        'MatMul',
        op('Sin', op('Sum', ...parts)),
        random([WIDTH, size], 'float32', 3),
      );
      give('logits', mixed, ['rows', 'new', size]);
    },
  };
}

/** With `isBuffered`, its cache has room for all tokens from the start. `seed` varies the weights. */
export function gptDecoder(size, { prefix = 'g', seed = 1, isBuffered = false } = {}) {
  const { graph, op, byHead, give, embed, digest, logits } = layersOf(prefix, size);
  const ids = graph.input('input_ids', 'int32', ['rows', 'new']);
  const positions = graph.input('position_ids', 'int32', ['rows', 'new']);
  const mask = graph.input('attention_mask', 'int32', ['rows', 'all']);
  const given = graph.input('past_0', 'float32', [2, ...cache('past')]);
  const length = () => graph.input('past_sequence_length', 'int32', [1]);
  const end = isBuffered && graph.apply('Cast', [length()], { to: typeCode('int64') });
  const past = end ? op('Slice', given, ints(0), end, ints(3)) : given;
  const x = op('Add', embed(ids, seed), op('Gather', random([64, WIDTH], 'float32', 2), positions));
  const pair = [x, op('Cos', x)].map((half) => op('Unsqueeze', byHead(half), ints(0)));
  const all = graph.apply('Concat', [past, graph.apply('Concat', pair, { axis: 0 })], { axis: 3 });
  logits(x, digest(graph.apply('ReduceMean', [all, ints(0)], { keepdims: 0 }), mask));
  const used = graph.apply('Shape', [all], { start: 3, end: 4 });
  const spare = () => op('Slice', given, used, ints(2 ** 30), ints(3));
  const present = end ? graph.apply('Concat', [all, spare()], { axis: 3 }) : all;
  give('present_0', present, [2, ...cache('total')]);
  return { graph: graph.graph };
}

/** `decodes` is for one that also takes the decoder's first step. */
export function encoder(size, { isSpeech = false, decodes = true } = {}) {
  const { graph, op, byHead, give, embed, digest, logits } = layersOf('e', size);
  const hidden = isSpeech
    ? graph.input('encoder_input_ids', 'float32', ['rows', 'source', WIDTH])
    : embed(graph.input('encoder_input_ids', 'int32', ['rows', 'source']), 4);
  const mask = !isSpeech && graph.input('encoder_attention_mask', 'int32', ['rows', 'source']);
  const cross = byHead(hidden);
  if (decodes) {
    const x = embed(graph.input('decoder_input_ids', 'int32', ['rows', 'new']));
    logits(x, digest(byHead(x)), digest(cross, mask));
    give('encoder_hidden_states', hidden, ['rows', 'source', WIDTH]);
    give('present_key_self_0', byHead(x), cache('new'));
    give('present_value_self_0', op('Cos', byHead(x)), cache('new'));
  }
  give('present_key_cross_0', cross, cache('source'));
  give('present_value_cross_0', op('Cos', cross), cache('source'));
  return { graph: graph.graph };
}

/** `takes` lists its inputs between the tokens and the caches. It takes one token, or else `all`. */
export function crossDecoder(size, takes, length: number | string = 1) {
  const { graph, op, byHead, give, embed, digest, logits } = layersOf('d', size);
  const x = embed(graph.input('input_ids', 'int32', ['rows', length]));
  const extras = takes.flatMap((name) => {
    if (name === 'encoder_hidden_states') {
      return digest(byHead(graph.input(name, 'float32', ['rows', 'source', WIDTH])));
    }
    graph.input(name, 'int32', ['rows', 'source']);
    return name === 'encoder_input_ids' ? digest(byHead(embed(name, 5))) : [];
  });
  const mask = takes.find((name) => name === 'encoder_attention_mask');
  const [keys, values] = ['key', 'value'].map((kind, at) => {
    const past = graph.input(`past_${kind}_self_0`, 'float32', cache('past'));
    return graph.apply('Concat', [past, byHead(at ? op('Cos', x) : x)], { axis: 2 });
  });
  const cross = ['key', 'value'].map((kind) =>
    digest(graph.input(`past_${kind}_cross_0`, 'float32', cache('source')), mask),
  );
  logits(x, digest(op('Mul', keys, values)), ...cross, ...extras);
  give('present_key_self_0', keys, cache('total'));
  give('present_value_self_0', values, cache('total'));
  return { graph: graph.graph };
}

const INPUTS = {
  GreedySearch: 'source max min repetition vocabulary prefix mask',
  Sampling: 'source max min repetition vocabulary prefix mask presence seed',
  BeamSearch:
    'source max min beams returned penalty repetition vocabulary prefix mask forced rules',
  WhisperBeamSearch:
    'source max min beams returned penalty repetition vocabulary prefix mask forced rules heads extra temperature',
};

/** A model of one search, which has those of its inputs that `feeds` has. */
export function searchOf(operator, attributes, feeds, outputs = ['sequences']) {
  const graph = new GraphBuilder();
  const inputs = INPUTS[operator].split(' ').map((name) => {
    const { dtype, shape } = feeds[name] ?? {};
    const open = shape?.map((size, axis) => (shape.length > 1 ? `${name}${axis}` : size));
    return dtype && graph.input(name, dtype, open);
  });
  graph.node(`com.microsoft.${operator}`, inputs, outputs, attributes);
  for (const name of outputs.filter(Boolean)) {
    graph.output(name, name === 'sequences' ? 'int32' : 'float32');
  }
  return graph;
}
