import type { Program } from '@tensorport/core';

/** How many devices share the product. */
export const DEVICES = 4;
/** The product is [ROWS, DEPTH] × [DEPTH, COLUMNS], and each device takes a slice of the depth. */
export const ROWS = 3;
export const COLUMNS = 5;
export const SLICE = 2;
export const DEPTH = DEVICES * SLICE;

const left = `tensor<${ROWS}x${SLICE}xf32>`;
const right = `tensor<${SLICE}x${COLUMNS}xf32>`;
const product = `tensor<${ROWS}x${COLUMNS}xf32>`;
const replicas = Array.from({ length: DEVICES }, (_, replica) => replica);

/** What each device runs: it multiplies its slices, and `all_reduce` gives it the sum over all. */
export const program: Program = {
  format: 'stablehlo',
  source: `
    func.func @main(%left: ${left}, %right: ${right}) -> ${product} {
      %partial = stablehlo.dot_general %left, %right, contracting_dims = [1] x [0]
        : (${left}, ${right}) -> ${product}
      %sum = "stablehlo.all_reduce"(%partial) ({
        ^bb0(%a: tensor<f32>, %b: tensor<f32>):
          %c = stablehlo.add %a, %b : tensor<f32>
          stablehlo.return %c : tensor<f32>
      }) {replica_groups = dense<[[${replicas.join(', ')}]]> : tensor<1x${DEVICES}xi64>}
        : (${product}) -> ${product}
      return %sum : ${product}
    }`,
};
