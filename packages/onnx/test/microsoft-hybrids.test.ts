// The small operators of hybrid language models. Each entry has the forms of one, which share a compile.

import { hostTensor } from '@tensorport/core';
import { drawsFor } from '@tensorport/test-kit/draws';
import { describe, expect, test } from 'vitest';
import { failure, onCpu, usePadding } from './peer.js';
import { expectNodes, fed, runNodes } from './single-node.js';

const draw = drawsFor('hybrids');
const input = (...shape) => fed(draw.tensor(shape));
const weight = (...shape) => draw.tensor(shape);
const half = (...shape) => fed(draw.tensor(shape, 'float16'));
const within = (least, most, ...shape) =>
  fed(draw.filled(shape, 'float32', () => draw.float(least, most)));
const integers = (dtype, least, most, ...shape) =>
  draw.filled(shape, dtype, () => draw.int(least, most));
const int32s = (...numbers) => fed(hostTensor('int32', [numbers.length], numbers));
const form = (inputs, attributes = {}, count = 1) => ({
  inputs,
  attributes,
  outputs: Array(count).fill((inputs[0].fed ?? inputs[0]).dtype),
});

function linear(
  [queries, keys, values],
  update_rule,
  { length = 5, decays = 1, rates = values, past = true } = {},
) {
  const tokens = (size, least = -0.5, most = 0.5) => within(least, most, 2, length, size);
  const heads = [tokens(queries * 4), tokens(keys * 4), tokens(values * 3)];
  const rest = [
    past ? input(2, values, 4, 3) : undefined,
    tokens(values * decays, -1, 0),
    tokens(rates, 0, 1),
  ];
  return form(
    [...heads, ...rest],
    { q_num_heads: queries, kv_num_heads: values, update_rule, state_window: 0 },
    2,
  );
}

function hashing(dtype, shape, rest, attributes = {}, outputs = [dtype, dtype]) {
  const large = dtype === 'int64' ? (x) => BigInt(x) * 4_000_000_007n : (x) => x;
  const multipliers = draw.filled([5], dtype, () => large(draw.int(-2e9, 2e9)));
  return {
    inputs: [
      fed(integers(dtype, 0, 5, ...shape)),
      multipliers,
      integers(dtype, 50, 999, 6),
      ...rest,
    ],
    attributes: { max_ngram_size: 4, n_head_per_ngram: 2, pad_id: 9, ...attributes },
    outputs,
  };
}

const END = hostTensor('int64', [], [2]);
const SEGMENTS = [0, 0, 1, 1, 1, 0, 2, 2, 2, 3, 3, 3];
const segments = (...shape) => fed(hostTensor('int32', shape, SEGMENTS));
const pastIds = (count) => fed(integers('int64', 0, 5, count, 3));
const BOUNDS = int32s(0, 7, 8, 10, 12);
const WITH_SEGMENTS = ['int64', 'int64', 'int32'];
const angles = (count) => [weight(9, count), weight(9, count)];
const places = (...shape) => fed(integers('int64', 0, 8, ...shape));

const FORMS = {
  LinearAttention: [
    linear([2, 2, 2], 'gated_delta'),
    linear([2, 2, 4], 'gated_delta', { length: 1, decays: 4, rates: 1 }),
    linear([4, 1, 2], 'delta', { past: false }),
    linear([1, 2, 2], 'gated'),
    linear([2, 1, 1], 'linear'),
  ],
  CausalConvWithState: [
    form(
      [input(2, 3, 5), weight(3, 1, 4), weight(3), input(2, 3, 3)],
      { activation: 'silu', ndim: 1 },
      2,
    ),
    form([input(2, 3, 1), weight(3, 1, 3)], { dilation: 2 }, 2),
    form(
      [input(2, 5, 2, 3), weight(6, 1, 2), undefined, input(2, 3, 2, 3)],
      { dilation: 3, channels_last: 1 },
      2,
    ),
  ],
  LinearAttentionGate: [
    form([input(2, 3, 4), weight(4), weight(4), input(2, 3, 4)], {}, 2),
    form([within(-90, 90, 1, 9, 4), weight(4), weight(4)]),
  ],
  GatedRMSNorm: [
    form([input(2, 3, 12), weight(4), input(2, 3, 12)]),
    form([input(3, 4), weight(4), input(3, 4)], { activation: 'sigmoid', epsilon: { float: 0.1 } }),
  ],
  GatedAdd: [form([input(2, 3, 4), input(2, 3, 4), input(2, 3, 1)])],
  ScaledSiLU: [
    form([input(2, 5)], { alpha: { float: 0.3 } }),
    form([input(7), half()], { alpha: { float: 9 } }),
  ],
  EngramGate: [
    form(
      [
        input(2, 3, 2, 8),
        input(2, 3, 2, 8),
        input(2, 3, 8),
        weight(2, 8),
        weight(2, 8),
        weight(2, 8),
      ],
      { epsilon: { float: 0.01 } },
      2,
    ),
    form([within(0, 0, 1, 1, 2, 8), input(1, 1, 2, 8), input(1, 1, 8), weight(2, 8), weight(2, 8)]),
  ],
  BranchwiseRMSNorm: [
    form([input(2, 3, 4)]),
    form([input(2, 3, 4), weight(12)]),
    form([input(2, 12), weight(3, 4)], { num_branches: 3 }),
    form([input(12), half(4)], { num_branches: 3, epsilon: { float: 0.1 } }),
  ],
  HyperConnectionPreMix: [
    form([input(2, 3, 4), input(2, 3)], { reduction_scale: { float: 0.25 } }),
    form([input(2, 3, 4), input(2, 3, 4)]),
    form([input(2, 12), half(2, 3, 1)], { num_branches: 3 }),
    form([input(2, 12), input(2, 12)], { num_branches: 3 }),
  ],
  HyperConnectionPostMix: [
    form([input(2, 5, 3, 4), input(2, 5, 4), input(2, 5, 3), input(2, 5, 3, 3)]),
    form([input(2, 12), input(2, 4), input(2, 3, 4)], { num_branches: 3 }),
  ],
  RotaryEmbedding: [
    form([input(2, 3, 16), places(2, 3), ...angles(4)], { num_heads: 2, rotary_embedding_dim: 4 }),
    form([input(1, 12, 16), places(1, 12), ...angles(4)], {
      is_packed_batching: 1,
      scale: { float: 2 },
    }),
  ],
  MRotaryEmbedding: [
    form([input(2, 3, 24), places(3, 2, 3), ...angles(6)], {
      num_heads: 2,
      mrope_section: [1, 3, 2],
      scale: { float: 2 },
    }),
    form([input(2, 2, 3, 16), places(3, 2, 3), ...angles(7)], {
      ...{ num_heads: 2, rotary_embedding_dim: 14, interleaved: 1 },
      ...{ mrope_section: [3, 3, 1], mrope_layout: 1 },
    }),
  ],
  NGramHashMapping: [
    hashing('int32', [2, 6], []),
    hashing('int64', [2, 1], [pastIds(2), integers('int64', 0, 99, 6)]),
    hashing('int64', [3, 9], [pastIds(3), undefined, END], { reset_on_eos: 1 }),
    hashing('int64', [2, 6], [undefined, undefined, END, segments(2, 6)]),
    hashing('int64', [2, 6], [pastIds(2), undefined, undefined, segments(2, 6)], {
      reset_on_eos: 1,
    }),
  ],
  VarlenNGramHashMapping: [
    hashing('int32', [12], [BOUNDS]),
    hashing(
      'int64',
      [12],
      [BOUNDS, pastIds(4), undefined, undefined, segments(12)],
      {},
      WITH_SEGMENTS,
    ),
    hashing('int64', [12], [BOUNDS, undefined, undefined, END, segments(12)], {}, WITH_SEGMENTS),
    hashing(
      'int64',
      [12],
      [
        BOUNDS,
        pastIds(4),
        integers('int64', 0, 99, 6),
        END,
        segments(12),
        fed(integers('int32', 0, 2, 4, 3)),
        int32s(9, 2, 0, 1),
      ],
      { reset_on_eos: 1, state_update_capacity: 3 },
      [...WITH_SEGMENTS, 'int64'],
    ),
  ],
};

const HALVES = {
  GatedRMSNorm: [half(2, 8), half(4), half(2, 8)],
  LinearAttentionGate: [half(1, 2, 4), weight(4), weight(4)],
  ScaledSiLU: [half(9), input()],
  HyperConnectionPreMix: [half(2, 3, 4), input(2, 3)],
};

describe.for(onCpu ? ['auto'] : ['high'])('with padding %s', (padding) => {
  test.for(Object.keys(FORMS))('%s agrees with the peer', (name) => {
    usePadding(padding);
    const forms = onCpu ? FORMS[name] : FORMS[name].slice(-2);
    return expectNodes(`com.microsoft.${name}`, { ...forms }, { absolute: 1e-5 });
  });
});

test.runIf(onCpu).for(Object.keys(HALVES))('%s of float16 agrees with the peer', (name) =>
  expectNodes(`com.microsoft.${name}`, { half: form(HALVES[name]) }, { absolute: 1e-2 }),
);

test.for([
  [
    'VarlenNGramHashMapping',
    hashing('int32', [4], [int32s(0, 3, 2, 4)]),
    'INVALID_ARGUMENT',
    'a length',
  ],
  [
    'VarlenNGramHashMapping',
    hashing('int32', [4], [int32s(0, 3)]),
    'INVALID_ARGUMENT',
    'last offset',
  ],
  ['HyperConnectionPreMix', form([input(2, 3, 4), input(2, 4)]), 'INVALID_ARGUMENT', 'gates'],
  [
    'CausalConvWithState',
    form([input(1, 3, 5), weight(3, 1, 4)], { state_window: 2 }),
    'UNSUPPORTED',
    'state_window',
  ],
])('%s refuses wrong form %#', ([name, wrong, code, text]) =>
  expect(runNodes(`com.microsoft.${name}`, { wrong })).rejects.toMatchObject(
    failure(code, name, text),
  ),
);
