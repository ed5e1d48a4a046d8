// Mixtures of experts: each token goes through the two layers of the few that it chooses.

import { badFile, invalid, unsupported } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  convert,
  describe,
  type Experts,
  elementwise,
  expertProduct,
  gather,
  maximum,
  minimum,
  multiply,
  reduce,
  reshape,
  sizeOf,
  slice,
  tanhGelu,
  unpack,
  type Value,
} from '@tensorport/graph/ir';
import type { Attributes } from '../../attributes.js';
import { checkFloats, checkRank, checkShape, requiredIn } from '../../expectations.js';
import { operator } from '../../operator.js';
import { clamp } from '../../rounding.js';
import { silu } from '../../silu.js';
import { blockSizeIn } from '../bit-fields.js';
import { type Routes, routesBySoftmax, routesByWeights } from './routing.js';

interface Layer {
  /** The matrices of `count` experts, for rows of this depth. */
  matrices(count: number, depth: number): Experts;
  readonly bias: Value | undefined;
}

/** The third goes beside the first, whose activation then gates it. */
type Layers = readonly [first: Layer, last: Layer, third: Layer | undefined];

export const MoE = operator([3, 8], ({ inputs, attributes }) => {
  const [x, logits] = inputs;
  checkFloats(x, ...inputs);
  const layerAt = (at: number): Layer => ({
    matrices: (count, depth) => ({
      weights: inRows(convert(requiredIn(inputs, at), 'float32'), count, depth),
    }),
    bias: inputs[at + 1],
  });
  const routes = routesBySoftmax(logits, isNormalized(attributes), attributes);
  return mix(x, logits, routes, [layerAt(2), layerAt(4), inputs[6] && layerAt(6)], attributes);
});

export const QMoE = operator([3, 21], ({ inputs, attributes }) => {
  const [x, logits] = inputs;
  checkFloats(x, logits, inputs[14]);
  attributes.choice('quant_type', ['int']);
  if (inputs.slice(15).some(Boolean))
    throw unsupported('a scale for weights of 4- or 8-bit floats');
  // The first permits less accuracy, and the second concerns CUDA alone.
  attributes.ignore('accuracy_level', 'weights_prepacked', 'fc3_expert_weight_bits');
  const layerAt = (at: number): Layer => {
    const bits = attributes.int(
      `fc${at + 1}_expert_weight_bits`,
      attributes.int('expert_weight_bits', 4),
    );
    const stored = [
      requiredIn(inputs, 2 + 3 * at),
      requiredIn(inputs, 3 + 3 * at),
      inputs[11 + at],
    ] as const;
    return {
      matrices: (count, depth) => coded(stored, count, depth, bits, attributes),
      bias: inputs[4 + 3 * at],
    };
  };
  const normalizes = isNormalized(attributes);
  // Unlike in MoE, onnxruntime's softmax is over the chosen experts whatever the attribute says.
  const routes = inputs[14]
    ? routesByWeights(logits, inputs[14], normalizes, attributes)
    : routesBySoftmax(logits, true, attributes);
  return mix(x, logits, routes, [layerAt(0), layerAt(1), inputs[8] && layerAt(2)], attributes);
});

function isNormalized(attributes: Attributes): boolean {
  return attributes.int('normalize_routing_weights', 0) === 1;
}

function mix(
  input: Value,
  logits: Value,
  { choices, shares }: Routes,
  [first, last, third]: Layers,
  attributes: Attributes,
): Value {
  if (input.shape.length !== 2) checkRank('the input', input, 3);
  const [tokens, count] = [dims.product(input.shape.slice(0, -1)), dims.exact(sizeOf(logits, 1))];
  checkShape('router_probs', logits, [tokens, count]);
  const through = ({ matrices, bias }: Layer, rows: Value): Value => {
    const products = expertProduct(rows, choices, matrices(count, dims.exact(sizeOf(rows, 2))));
    checkShape('a bias', bias, [count, sizeOf(products, 2)]);
    return bias ? add(products, gather(convert(bias, 'float32'), choices, 0)) : products;
  };
  const x = reshape(convert(input, 'float32'), [sizeOf(logits, 0), 1, sizeOf(input, -1)]);
  const results = through(
    last,
    activated(through(first, x), third && through(third, x), attributes),
  );
  const sums = reduce(multiply(results, reshape(shares, [...shares.shape, 1])), 'add', [1]);
  return convert(reshape(sums, input.shape), input.dtype);
}

const CURVES = {
  relu: (x: Value) => maximum(x, 0),
  gelu: tanhGelu,
  silu,
  identity: (x: Value) => x,
};

function activated(first: Value, third: Value | undefined, attributes: Attributes): Value {
  const kind = attributes.choice('activation_type', ['relu', 'gelu', 'silu', 'identity', 'swiglu']);
  const [alpha, beta] = [
    attributes.float('activation_alpha', 1),
    attributes.float('activation_beta', 0),
  ];
  const [limit, fusion] = [
    attributes.float('swiglu_limit', Infinity),
    attributes.int('swiglu_fusion', 0),
  ];
  const limitsLast = attributes.flag('swiglu_limit_after_activation');
  checkShape("the third layer's result", third, first.shape);
  if (kind !== 'swiglu') return third ? multiply(CURVES[kind](first), third) : CURVES[kind](first);
  const [gate, linear] = third ? [first, third] : halvesOf(first, fusion);
  const swish = (x: Value): Value => multiply(x, elementwise('logistic', multiply(x, alpha)));
  const opened = limitsLast ? minimum(swish(gate), limit) : swish(minimum(gate, limit));
  return multiply(opened, add(clamp(linear, -limit, limit), beta));
}

/** The gate and what it gates, which take turns or lie side by side. */
function halvesOf(x: Value, fusion: number): [Value, Value] {
  if (fusion !== 1 && fusion !== 2)
    throw badFile('with no third layer, swiglu needs a swiglu_fusion of 1 or 2');
  const half = dims.exact(sizeOf(x, 2)) / 2;
  if (!Number.isInteger(half)) throw invalid(`${2 * half} features do not split in two`);
  const from = (start: number): Value =>
    slice(x, [0, 0, start], x.shape.with(2, half), [1, 1, fusion === 1 ? 2 : 1]);
  return [from(0), from(fusion === 1 ? 1 : half)];
}

/** `[experts, columns, length]`. Older files state the last two sizes in the other order, over the same bytes. */
function inRows(weights: Value, count: number, length: number, depth = length): Value {
  checkRank('the weights', weights, 3);
  const [experts, rows, last] = weights.shape.map(dims.exact) as [number, number, number];
  const columns = (rows * last) / length;
  if (experts !== count || (last !== length && rows !== depth) || !Number.isInteger(columns)) {
    throw invalid(
      `${describe(weights)} are not the weights of ${count} experts for ${depth} features`,
    );
  }
  return reshape(weights, [count, columns, length]);
}

function coded(
  [bytes, scales, zeros]: readonly [Value, Value, Value | undefined],
  count: number,
  depth: number,
  bits: number,
  attributes: Attributes,
): Experts {
  if (![2, 4, 8].includes(bits)) throw unsupported(`a weight of ${bits} bits`);
  if (bytes.dtype !== 'uint8') throw badFile(`packed weights must be uint8, not ${bytes.dtype}`);
  checkFloats(scales);
  const bytesFor = (codes: number): number => Math.ceil((codes * bits) / 8);
  const codes = inRows(bytes, count, bytesFor(depth), depth);
  const isBlocked = attributes.int('block_size', 0) !== 0 && scales.shape.length === 3;
  const blockSize = isBlocked ? blockSizeIn(attributes) : depth;
  const each = codes.shape.with(2, Math.ceil(depth / blockSize));
  // With a scale for each column, the zero points of neighbouring columns share a byte.
  const stored = scales.shape.length === 3 ? each : each.slice(0, 2);
  const inRow = dims.exact(stored.at(-1) ?? 0);
  checkShape('the scales', scales, stored);
  checkShape('the zero points', zeros, stored.with(-1, bytesFor(inRow)));
  return {
    ...{ codes, bits, blockSize },
    scales: reshape(convert(scales, 'float32'), each),
    zeros: zeros && reshape(unpack(zeros, bits, inRow), each),
  };
}
