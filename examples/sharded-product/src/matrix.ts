import { type HostTensor, hostTensor } from '@tensorport/core';

/** A list of rows. */
export type Matrix = readonly (readonly number[])[];

export function matrixOf(
  rows: number,
  columns: number,
  element: (row: number, column: number) => number,
): Matrix {
  return Array.from({ length: rows }, (_, row) =>
    Array.from({ length: columns }, (_, column) => element(row, column)),
  );
}

export function toTensor(matrix: Matrix): HostTensor {
  return hostTensor('float32', [matrix.length, widthOf(matrix)], matrix.flat());
}

/** The product in plain arithmetic. */
export function multiply(left: Matrix, right: Matrix): Matrix {
  return matrixOf(left.length, widthOf(right), (row, column) =>
    right.reduce((sum, _, k) => sum + at(left, row, k) * at(right, k, column), 0),
  );
}

function widthOf(matrix: Matrix): number {
  return matrix[0]?.length ?? 0;
}

function at(matrix: Matrix, row: number, column: number): number {
  return matrix[row]?.[column] ?? Number.NaN;
}
