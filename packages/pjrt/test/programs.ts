import { createClient, hostTensor } from '@tensorport/core';
import { onTestFinished } from 'vitest';
import pjrt, { type PjrtClientOptions } from '../src/index.js';

/** A client that is disposed when the test ends. */
export async function connect(options: PjrtClientOptions = {}) {
  const client = await createClient(pjrt, options);
  onTestFinished(() => client.dispose());
  return client;
}

export function stablehlo(source: string | Uint8Array) {
  return { format: 'stablehlo', source };
}

/** A program that returns its one argument. */
export function identity(type: string, argumentAttributes = '', resultAttributes = '') {
  return stablehlo(`func.func @main(%x: ${type} ${argumentAttributes})
    -> (${type} ${resultAttributes}) { return %x : ${type} }`);
}

export const NEGATE = stablehlo(`func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = stablehlo.negate %x : tensor<2xf32>
  return %y : tensor<2xf32>
}`);

export function floats(shape: number[], values: ArrayLike<number>) {
  return hostTensor('float32', shape, values);
}

export function floatType(shape: readonly number[]) {
  return `tensor<${[...shape, 'f32'].join('x')}>`;
}

/** Repeatable values from -1 to 1. */
export function noise(length: number, seed: number) {
  let state = seed + 1;
  return Float32Array.from({ length }, () => {
    state = (state * 48271) % 2147483647;
    return (state % 2001) / 1000 - 1;
  });
}

/** `x` [rows, depth] times `weights` [depth, columns], in doubles. */
export function multiply(
  x: Float32Array,
  weights: Float32Array,
  [rows, depth, columns]: readonly [number, number, number],
) {
  const product = new Float64Array(rows * columns);
  for (let row = 0; row < rows; row++) {
    for (let k = 0; k < depth; k++) {
      for (let column = 0; column < columns; column++) {
        product[row * columns + column] += x[row * depth + k] * weights[k * columns + column];
      }
    }
  }
  return product;
}

/** NaN if any difference is, so that no comparison with it passes. */
export function largestDifference(actual: ArrayLike<number>, expected: ArrayLike<number>) {
  if (actual.length !== expected.length) return Number.NaN;
  return Array.from(actual).reduce(
    (largest, value, index) => Math.max(largest, Math.abs(value - expected[index])),
    0,
  );
}
