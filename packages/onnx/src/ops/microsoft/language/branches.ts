// Hyper-connections: a residual stream of several branches, as `[..., branches, features]` or with these
// two axes as one.

import { invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  axesFrom,
  convert,
  describe,
  dot,
  multiply,
  reduce,
  reshape,
  scalar,
  sizeOf,
  transpose,
  type Value,
} from '@tensorport/graph/ir';
import type { Attributes } from '../../attributes.js';
import { checkFloats, checkShape } from '../../expectations.js';
import { shareOf } from '../../heads.js';
import { rmsNorm } from '../../moments.js';
import { operator } from '../../operator.js';

export const BranchwiseRMSNorm = operator([1, 2], ({ inputs: [input, given], attributes }) => {
  const x = branchesOf(input, attributes);
  const scale = given ? scaleFor(wide(given), x) : scalar('float32', 1);
  const [y] = rmsNorm(x, [x.shape.length - 1], attributes.float('epsilon', 1e-5), scale);
  return convert(reshape(y, input.shape), input.dtype);
});

export const HyperConnectionPreMix = operator(2, ({ inputs: [input, gates], attributes }) => {
  const x = branchesOf(input, attributes);
  const sum = reduce(multiply(x, gatesFor(wide(gates), x, input)), 'add', [x.shape.length - 2]);
  return convert(multiply(sum, attributes.float('reduction_scale', 1)), input.dtype);
});

export const HyperConnectionPostMix = operator([3, 4], ({ inputs, attributes }) => {
  const [input, block, gates, mixing] = inputs;
  const x = branchesOf(input, attributes);
  const rank = x.shape.length;
  checkFloats(input, block);
  checkShape('block_output', block, x.shape.toSpliced(-2, 1));
  checkShape('stream_mix', mixing, x.shape.with(-1, sizeOf(x, -2)));
  const swapped = [...axesFrom(0, rank - 2), rank - 1, rank - 2];
  const mixed = mixing ? dot(transpose(wide(mixing), swapped), x) : x;
  const injected = multiply(
    gatesFor(wide(gates), x, input),
    reshape(wide(block), x.shape.with(-2, 1)),
  );
  return convert(reshape(add(mixed, injected), input.shape), input.dtype);
});

function wide(x: Value): Value {
  checkFloats(x);
  return convert(x, 'float32');
}

function branchesOf(input: Value, attributes: Attributes): Value {
  const count = attributes.int('num_branches', 0);
  if (input.shape.length < (count ? 1 : 2)) throw invalid(`${describe(input)} has no branches`);
  if (!count) return wide(input);
  return reshape(wide(input), [
    ...input.shape.slice(0, -1),
    count,
    shareOf(sizeOf(input, -1), count),
  ]);
}

function scaleFor(scale: Value, x: Value): Value {
  const both = x.shape.slice(-2);
  if (dims.equalShapes(scale.shape, both.slice(1))) return scale;
  if (scale.shape.length !== 1) checkShape('the scale', scale, both);
  return reshape(scale, both);
}

/** There is a gate for each branch, or for each feature of each. */
function gatesFor(gates: Value, x: Value, input: Value): Value {
  const has = (shape: readonly dims.Dim[]): boolean => dims.equalShapes(gates.shape, shape);
  const column = x.shape.with(-1, 1);
  if (has(x.shape.slice(0, -1)) || has(column)) return reshape(gates, column);
  if (has(x.shape) || has(input.shape)) return reshape(gates, x.shape);
  throw invalid(`gates of ${describe(gates)} do not go with branches of ${dims.format(x.shape)}`);
}
