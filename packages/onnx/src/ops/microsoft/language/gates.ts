import * as dims from '@tensorport/graph/dims';
import {
  add,
  convert,
  elementwise,
  maximum,
  multiply,
  reduceInPlace,
  reshape,
  sizeOf,
  sqrt,
  type Value,
  widened,
} from '@tensorport/graph/ir';
import { checkFloats, checkRank, checkShape } from '../../expectations.js';
import { shareOf } from '../../heads.js';
import { rmsNorm, wideFloat } from '../../moments.js';
import { operator } from '../../operator.js';
import { perTensor } from '../../scales.js';
import { silu } from '../../silu.js';
import { softplus } from '../../softplus.js';
import { perFeature, withBias } from '../features.js';

const sigmoid = (x: Value): Value => elementwise('logistic', x);

export const LinearAttentionGate = operator([3, 4], ({ inputs: [a, bias, scale, b] }) => {
  checkFloats(a, b);
  checkShape('b', b, a.shape);
  const decay = widened(a, (x) => multiply(softplus(withBias(x, bias)), perFeature(scale, x)));
  return b ? [decay, widened(b, sigmoid)] : decay;
});

/** Each group of as many features as the scale has is normalized by itself. */
export const GatedRMSNorm = operator(3, ({ inputs: [x, scale, gate], attributes }) => {
  checkFloats(x, scale, gate);
  checkRank('the scale', scale, 1);
  checkShape('the gate', gate, x.shape);
  const size = dims.exact(sizeOf(scale, 0));
  const grouped = [...x.shape.slice(0, -1), shareOf(x.shape.at(-1) ?? 1, size), size];
  const epsilon = attributes.float('epsilon', 1e-5);
  const [y] = rmsNorm(reshape(x, grouped), [grouped.length - 1], epsilon, wideFloat(scale));
  const isPlain = attributes.choice('activation', ['silu', 'swish', 'sigmoid']) === 'sigmoid';
  return convert(
    multiply(reshape(y, x.shape), (isPlain ? sigmoid : silu)(wideFloat(gate))),
    x.dtype,
  );
});

export const GatedAdd = operator(3, ({ inputs: [x, y, gate] }) => {
  checkFloats(x, y, gate);
  checkShape('Y', y, x.shape);
  checkShape('the gate', gate, [...x.shape.slice(0, -1), 1]);
  return add(x, multiply(y, gate));
});

/** Each of its three steps rounds to the dtype of the input. */
export const ScaledSiLU = operator([1, 2], ({ inputs: [x, scale], attributes }) => {
  checkFloats(x);
  const alpha = attributes.float('alpha', 1);
  const z = widened(x, (wide) =>
    multiply(wide, scale ? convert(perTensor(scale), wide.dtype) : alpha),
  );
  return multiply(z, widened(z, sigmoid));
});

/** Each branch takes the value as far as its key agrees with its query. */
export const EngramGate = operator([5, 6], ({ inputs, attributes }) => {
  const [key, query, value, keyScale, queryScale, outputScale] = inputs;
  checkFloats(key, query, value, keyScale, queryScale, outputScale);
  checkRank('the key', key, 4);
  checkShape('the query', query, key.shape);
  checkShape('the value', value, key.shape.toSpliced(2, 1));
  const norm = (x: Value, scale: Value): Value => {
    checkShape('a scale', scale, key.shape.slice(2));
    return rmsNorm(x, [3], attributes.float('epsilon', 1e-5), wideFloat(scale))[0];
  };
  const products = reduceInPlace(
    multiply(norm(key, keyScale), norm(query, queryScale)),
    'add',
    [3],
  );
  const score = multiply(products, 1 / Math.sqrt(dims.exact(sizeOf(key, 3))));
  const root = sqrt(maximum(elementwise('abs', score), 1e-6));
  const gate = sigmoid(multiply(elementwise('sign', score), root));
  const gated = multiply(gate, reshape(wideFloat(value), key.shape.with(2, 1)));
  const results = outputScale ? [gated, norm(gated, outputScale)] : [gated];
  return results.map((y) => convert(y, key.dtype));
});
