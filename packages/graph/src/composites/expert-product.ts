// The layers of a mixture of experts, in which each token chooses the matrices that it is multiplied by.

import { unpack } from '../ir/bit-fields.js';
import * as dims from '../ir/dim.js';
import { convert, divide, equal, multiply, select, subtract } from '../ir/elementwise.js';
import { callStep } from '../ir/kernel.js';
import { broadcast, gather, reshape, transpose } from '../ir/layout.js';
import { iota } from '../ir/literal.js';
import { asRows, gatherPoints } from '../ir/points.js';
import { dot, reduce } from '../ir/reduce.js';
import { sizeOf, type Value } from '../ir/value.js';
import { Composite } from './composite.js';

/** A matrix `[columns, depth]` for each expert. */
export type Experts =
  | { readonly weights: Value }
  | {
      /** Each row is bytes, with its first code in the lowest bits. */
      readonly codes: Value;
      readonly bits: number;
      readonly blockSize: number;
      /** Float32 and uint8 `[experts, columns, blocks]`. With no zero points, the middle code is 0. */
      readonly scales: Value;
      readonly zeros: Value | undefined;
    };

interface Coding {
  /** It is 32 for floats, which have no blocks. */
  readonly bits: number;
  readonly blockSize: number;
}

type Operands = [x: Value, choices: Value, weights: Value, scales?: Value, zeros?: Value];

const EXPERT_PRODUCT = new Composite<Coding>({
  expand(node, coding) {
    const [x, choices] = node.operands as Operands;
    const matrices = transpose(realWeights(node.operands as Operands, coding), [0, 2, 1]);
    return productOfChosen(x, choices, matrices);
  },

  call: (node, { bits, blockSize }, { kernels: { expertProduct: kernel } }) =>
    kernel && callStep(kernel, node.operands, { bits, blockSize }, node, 1),
});

/**
 * Float32 `[tokens, k, columns]`: each row of `x` times the matrix that it has chosen. `x` is float32
 * `[tokens, k or 1, depth]`. `choices` is int64 `[tokens, k]`, in range, and no token names an expert twice.
 */
export function expertProduct(x: Value, choices: Value, experts: Experts): Value {
  const make = (coding: Coding, ...rest: [Value, ...(Value | undefined)[]]): Value =>
    EXPERT_PRODUCT.make(coding, [x, choices, ...rest.filter((given) => given !== undefined)], {
      dtype: 'float32',
      shape: [...choices.shape, sizeOf(rest[0], 1)],
    });
  if ('weights' in experts) return make({ bits: 32, blockSize: 1 }, experts.weights);
  const { bits, blockSize, codes, scales, zeros } = experts;
  return make({ bits, blockSize }, codes, scales, zeros);
}

function realWeights([x, , weights, scales, zeros]: Operands, { bits, blockSize }: Coding): Value {
  if (!scales) return weights;
  const depth = dims.exact(sizeOf(x, 2));
  const blocks = divide(iota('int32', [depth], 0), blockSize);
  const each = (parameter: Value): Value => convert(gather(parameter, blocks, 2), 'float32');
  const codes = convert(unpack(weights, bits, depth), 'float32');
  return multiply(subtract(codes, zeros ? each(zeros) : 2 ** (bits - 1)), each(scales));
}

/** The same in primitives, for float32 `[experts, depth, columns]`. */
export function productOfChosen(x: Value, choices: Value, matrices: Value): Value {
  const isFew = dims.less(dims.product(choices.shape), sizeOf(matrices, 0));
  return isFew ? onChosen(x, choices, matrices) : onAll(x, choices, matrices);
}

/** Copies a matrix for each choice, which pays while there are fewer choices than experts. */
function onChosen(x: Value, choices: Value, matrices: Value): Value {
  const rows = asRows(broadcast(x, [...choices.shape, sizeOf(x, 2)]), 2);
  const products = dot(rows, gather(matrices, asRows(choices), 0));
  return reshape(products, [...choices.shape, sizeOf(matrices, 2)]);
}

/** Every expert takes a row of every token, and the results that nobody chose are never read. */
function onAll(x: Value, choices: Value, matrices: Value): Value {
  const [count, tokens] = [sizeOf(matrices, 0), sizeOf(x, 0)];
  const isChosen = equal(iota(choices.dtype, [count, 1, 1], 0), choices);
  const slots = reduce(select(isChosen, iota('int32', [sizeOf(choices, 1)], 0), 0), 'add', [2]);
  const rows = dims.equal(sizeOf(x, 1), 1)
    ? broadcast(reshape(x, [tokens, sizeOf(x, 2)]), [count, tokens, sizeOf(x, 2)])
    : gatherPoints(x, [iota('int32', [tokens], 0), slots]);
  return gatherPoints(dot(rows, matrices), [choices, iota('int32', [tokens, 1], 0)]);
}
