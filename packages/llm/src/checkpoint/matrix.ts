// What a layer does with a matrix, whether it is float32 or packed.

import {
  type Coding,
  dot,
  expertProduct,
  gather,
  halfMatrix,
  type PackedMatrix,
  packedDense,
  packedExperts,
  packedRows,
  reshape,
  sizeOf,
  transpose,
  type Value,
} from '@tensorport/graph/ir';

/** `[rows, depth]`, each row of which gives one column of a layer's result. */
export interface Matrix {
  /** `[tokens, rows]`, from `[tokens, depth]`. */
  times(x: Value): Value;
  /** `[tokens, depth]`: the rows that `indices` name. */
  rowsAt(indices: Value): Value;
  /** `[tokens, k, rows / count]`, from `[tokens, k or 1, depth]`, where the rows are those of `count` experts. */
  timesChosen(x: Value, choices: Value, count: number): Value;
}

/** From floats `[rows, depth]`, or from the bytes of rows that have a coding. */
export function matrixOf(rows: Value, depth: number, coding: Coding | undefined): Matrix {
  if (coding) return packed({ coding, depth, parts: [rows], roundsInput: true });
  const halves = halfMatrix(rows);
  return halves ? packed(halves) : plain(rows, depth);
}

function packed(matrix: PackedMatrix): Matrix {
  return {
    times: (x) => packedDense(x, matrix),
    rowsAt: (indices) => packedRows(matrix, indices),
    timesChosen: (x, choices, count) => packedExperts(x, choices, matrix, count),
  };
}

function plain(rows: Value, depth: number): Matrix {
  const rowCount = sizeOf(rows, 0) as number;
  return {
    times: (x) => dot(x, transpose(rows, [1, 0])),
    rowsAt: (indices) => gather(rows, indices, 0),
    timesChosen: (x, choices, count) =>
      expertProduct(x, choices, { weights: reshape(rows, [count, rowCount / count, depth]) }),
  };
}
