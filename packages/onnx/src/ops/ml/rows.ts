// What the models of `ai.onnx.ml` take: a row of features for each sample.

import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  convert,
  describe,
  dot,
  isFloat,
  isInteger,
  reshape,
  sizeOf,
  transpose,
  type Value,
} from '@tensorport/graph/ir';
import { table } from './lists.js';

export function checkNumbers({ dtype }: Value): void {
  if (!isFloat(dtype) && !isInteger(dtype)) throw badFile(`it cannot take ${dtype}`);
}

/** `x` as a matrix of floats. A vector is one row. */
export function rowsOf(x: Value, dtype: 'float32' | 'float64' = 'float32'): Value {
  checkNumbers(x);
  if (x.shape.length === 1) return convert(reshape(x, [1, ...x.shape]), dtype);
  if (x.shape.length === 2) return convert(x, dtype);
  throw invalid(`it needs a row or a matrix where it has ${describe(x)}`);
}

/** A list as `count` vectors, each with as many features as `rows` have. */
export function vectorsFor(rows: Value, list: Float32Array, count: number): Value {
  const length = list.length / count;
  if (count < 1 || !Number.isInteger(length)) {
    throw badFile(`its ${list.length} numbers do not make ${count} vectors`);
  }
  if (dims.equal(sizeOf(rows, 1), length)) return table(list, [count, length]);
  throw invalid(`a row must have ${length} features, but has ${dims.present(sizeOf(rows, 1))}`);
}

/** The product of each row with each vector. */
export function productsOf(rows: Value, vectors: Value): Value {
  return dot(rows, transpose(vectors, [1, 0]));
}
