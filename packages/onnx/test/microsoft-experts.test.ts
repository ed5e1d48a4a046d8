import { hostTensor } from '@tensorport/core';
import { drawsFor } from '@tensorport/test-kit/draws';
import { describe, expect, test } from 'vitest';
import { expectClose, failure, onCpu, usePadding } from './peer.js';
import { expectNodes, fed, runNodes } from './single-node.js';

const [EXPERTS, HIDDEN, INNER] = [5, 64, 32];
const SWIGLU = { activation_type: 'swiglu', swiglu_fusion: 1 };
const CLAMPED = {
  ...SWIGLU,
  activation_alpha: { float: 1.7 },
  activation_beta: { float: 1 },
  swiglu_limit: { float: 0.5 },
};

/** A node of QMoE if it has `bits`. `isOld` states the sizes of the weights in the other order. */
function node({
  tokens = [2, 3],
  bits,
  block,
  zeros,
  bias,
  shares,
  logits,
  isOld,
  dtype = 'float32',
  ...attributes
}) {
  const draw = drawsFor('experts');
  const floats = (shape, least, most) => draw.filled(shape, dtype, () => draw.float(least, most));
  const bytes = (shape) => draw.filled(shape, 'uint8', () => draw.int(0, 255));
  const packed = (shape) => shape.with(-1, Math.ceil((shape.at(-1) * bits) / 8));
  const layer = (columns, depth) => {
    const shape = isOld ? [EXPERTS, depth, columns] : [EXPERTS, columns, depth];
    const each = block ? [EXPERTS, columns, depth / block] : [EXPERTS, columns];
    const weights = bits
      ? [bytes(packed(shape)), floats(each, 0, 0.5 / 2 ** bits)]
      : [floats(shape, -0.2, 0.2)];
    return {
      inputs: [...weights, bias && floats([EXPERTS, columns], -1, 1)],
      zeros: zeros && bytes(packed(each)),
    };
  };
  const layers = [
    layer(attributes.swiglu_fusion ? 2 * INNER : INNER, HIDDEN),
    layer(HIDDEN, INNER),
  ];
  const scores = [tokens.reduce((a, b) => a * b), EXPERTS];
  const rest = [
    undefined,
    undefined,
    undefined,
    ...layers.map((own) => own.zeros),
    undefined,
    shares && fed(floats(scores, -0.3, 1)),
  ];
  return {
    inputs: [
      fed(floats([...tokens, HIDDEN], -1, 1)),
      fed(logits ?? floats(scores, -2, 2)),
      ...layers.flatMap((own) => own.inputs),
      ...(bits ? rest : []),
    ],
    attributes: {
      k: 2,
      ...(bits && { expert_weight_bits: bits }),
      ...(block && { block_size: block }),
      ...attributes,
    },
  };
}

const nodesOf = (forms) =>
  Object.fromEntries(Object.entries(forms).map(([name, form]) => [name, node(form)]));

const FORMS = {
  MoE: {
    relu: { bias: true },
    'one token': { tokens: [1], activation_type: 'gelu', normalize_routing_weights: 1 },
    'equal scores': { tokens: [1], logits: hostTensor('float32', [1, EXPERTS], [1, 0, 1, 1, 0]) },
    clamped: { ...CLAMPED, bias: true, k: EXPERTS },
    'old shapes': { isOld: true, activation_type: 'silu', use_sparse_mixer: 1 },
    ...(onCpu && { many: { tokens: [300], activation_type: 'identity' } }),
  },
  QMoE: {
    'columns of 4 bits': { bits: 4, ...SWIGLU, bias: true },
    'columns of 8 bits': { bits: 8, zeros: true, activation_type: 'silu', tokens: [1] },
    'blocks of 4 bits': { bits: 4, block: 16, zeros: true, ...CLAMPED, shares: true },
    'blocks of 2 bits': {
      bits: 2,
      block: 32,
      zeros: true,
      shares: true,
      normalize_routing_weights: 1,
    },
    ...(onCpu && {
      'columns with zero points': { bits: 4, zeros: true, ...SWIGLU },
      'columns of 2 bits': { bits: 2, activation_type: 'gelu' },
      'defaults written out': {
        bits: 4,
        block: 32,
        quant_type: 'int',
        weights_prepacked: 0,
        accuracy_level: 0,
        fc1_expert_weight_bits: 4,
        fc2_expert_weight_bits: 4,
        fc3_expert_weight_bits: 4,
      },
    }),
  },
};

describe.for(onCpu ? ['auto'] : ['high'])('with padding %s', (padding) => {
  test.for(Object.keys(FORMS))('%s agrees with the peer', (name) => {
    usePadding(padding);
    return expectNodes(`com.microsoft.${name}`, nodesOf(FORMS[name]), { absolute: 1e-4 });
  });
});

test.runIf(onCpu)('QMoE is close to the peer where that rounds its activations', () => {
  const forms = {
    half: { bits: 4, dtype: 'float16', ...SWIGLU },
    bytes: { bits: 8, block: 32, zeros: true },
  };
  return expectNodes('com.microsoft.QMoE', nodesOf(forms), { absolute: 2e-2 });
});

test.runIf(onCpu)(
  "SwiGLU's gate may lie beside what it gates, or in a layer of its own",
  async () => {
    const turns = node(SWIGLU);
    const [x, logits, { data }, , last] = turns.inputs;
    const rows = (count, source) =>
      drawsFor('').filled([EXPERTS, count, HIDDEN], 'float32', (at) => {
        const row = Math.floor(at / HIDDEN);
        return data[
          (Math.floor(row / count) * 2 * INNER + source(row % count)) * HIDDEN + (at % HIDDEN)
        ];
      });
    const [gate, linear] = [0, 1].map((half) => rows(INNER, (row) => 2 * row + half));
    const both = rows(2 * INNER, (row) => 2 * (row % INNER) + Math.floor(row / INNER));
    const form = (swiglu_fusion, first, third?) => ({
      inputs: [x, logits, first, undefined, last, undefined, third],
      attributes: { ...turns.attributes, swiglu_fusion },
    });
    const y = await runNodes('com.microsoft.MoE', {
      turns,
      beside: form(2, both),
      apart: form(0, gate, linear),
    });
    expectClose({ a: y['beside 0'], b: y['apart 0'] }, { a: y['turns 0'], b: y['turns 0'] });
  },
);

test.for([
  ['more choices than experts', { k: 6 }, 'INVALID_ARGUMENT', '6 of 5 experts'],
  ['a gate that is nowhere', { activation_type: 'swiglu' }, 'BAD_FILE', 'swiglu_fusion'],
  ['scales of other blocks', { block: 16, block_size: 32 }, 'INVALID_ARGUMENT', 'the scales'],
  ['weights of floats', { quant_type: 'fp4' }, 'UNSUPPORTED', 'quant_type'],
])('QMoE refuses %s', ([, form, code, text]) =>
  expect(
    runNodes('com.microsoft.QMoE', nodesOf({ wrong: { bits: 4, ...form } })),
  ).rejects.toMatchObject(failure(code, 'QMoE', text)),
);
