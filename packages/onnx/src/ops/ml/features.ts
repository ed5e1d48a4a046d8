// The operators that select, scale and fill in features.

import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  asRows,
  concat,
  convert,
  describe,
  divide,
  elementwise,
  equal,
  gather,
  isFloat,
  less,
  listed,
  multiply,
  narrow,
  reduceInPlace,
  reshape,
  scalar,
  select,
  sizeOf,
  subtract,
  type Value,
  withZeros,
} from '@tensorport/graph/ir';
import { scaledNorm } from '../norms.js';
import { allOf, operator } from '../operator.js';
import { positions } from '../positions.js';
import { checkLengths, floatsOf, table } from './lists.js';
import { checkNumbers, rowsOf } from './rows.js';

export const Scaler = operator(1, ({ inputs: [x], attributes }) => {
  checkNumbers(x);
  const [offset, scale] = [floatsOf(attributes, 'offset'), floatsOf(attributes, 'scale')];
  checkLengths(scale.length, { offset });
  const real = x.dtype === 'float64' ? x : convert(x, 'float32');
  const shifted = subtract(real, perFeature(table(offset), real));
  return convert(multiply(shifted, perFeature(table(scale), real)), 'float32');
});

export const Imputer = operator(1, ({ inputs: [x], attributes }) => {
  checkNumbers(x);
  const floats = table(floatsOf(attributes, 'imputed_value_floats'));
  const integers = attributes.get('imputed_value_int64s', 'integers') ?? [];
  const float = attributes.float('replaced_value_float', 0);
  const integer = attributes.get('replaced_value_int64', 'integers')?.[0] ?? 0;
  if (!isFloat(x.dtype)) {
    const isReplaced = equal(convert(x, 'int64'), scalar('int64', integer));
    return select(isReplaced, perFeature(listed('int64', [integers.length], integers), x), x);
  }
  const isReplaced = Number.isNaN(float) ? elementwise('notEqual', x, x) : equal(x, float);
  return select(isReplaced, perFeature(floats, x), x);
});

export const Binarizer = operator(1, ({ inputs: [x], attributes }) => {
  checkNumbers(x);
  const real = isFloat(x.dtype) ? x : convert(x, 'float64');
  return convert(less(attributes.float('threshold', 0), real), x.dtype);
});

export const Normalizer = operator(1, ({ inputs: [x], attributes }) => {
  const rows = rowsOf(x);
  const kind = attributes.choice('norm', ['MAX', 'L1', 'L2']);
  const { scaled, norm } =
    kind === 'MAX'
      ? { scaled: rows, norm: greatestNumber(rows) }
      : scaledNorm(rows, [1], kind === 'L1' ? 1 : 2);
  return reshape(select(equal(norm, 0), rows, divide(scaled, norm)), x.shape);
});

export const ArrayFeatureExtractor = operator(2, ({ inputs: [x, indices], label }) => {
  if (x.shape.length === 0) throw invalid('a scalar has no features');
  const rows = x.shape.length === 1 ? reshape(x, [1, ...x.shape]) : x;
  return gather(rows, positions(asRows(indices), sizeOf(x, -1), label), rows.shape.length - 1);
});

export const FeatureVectorizer = operator([1, Infinity], ({ inputs, attributes }) => {
  const [given, inputdimensions] = [allOf(inputs), attributes.ints('inputdimensions')];
  checkLengths(given.length, { inputdimensions });
  const parts = inputdimensions.map((width, at) => fitted(given[at] as Value, width));
  return concat(parts, 1);
});

/** A list with one number for all features of `x`, or one for each, in a form that broadcasts. */
function perFeature(list: Value, x: Value): Value {
  const count = sizeOf(list, 0);
  if (count === 0) throw badFile(`it has no values for ${x.dtype}`);
  if (count === 1) return convert(reshape(list, []), x.dtype);
  if (x.shape.length > 0 && dims.equal(sizeOf(x, -1), count)) return convert(list, x.dtype);
  throw invalid(`a row must have ${count} features, but the input is ${describe(x)}`);
}

function greatestNumber(rows: Value): Value {
  return reduceInPlace(select(equal(rows, rows), rows, -Infinity), 'maximum', [1]);
}

/** Each sample as `width` features: cut short, or followed by zeros. */
function fitted(x: Value, width: number): Value {
  if (width < 0) throw badFile(`an input cannot have ${width} features`);
  const isNested = x.shape.length > 2;
  const rows = rowsOf(isNested ? reshape(x, [sizeOf(x, 0), dims.product(x.shape.slice(1))]) : x);
  const kept = dims.min(sizeOf(rows, 1), width);
  return withZeros(narrow(rows, 1, 0, kept), 1, 0, dims.subtract(width, kept));
}
