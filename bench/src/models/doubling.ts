import type { Program } from '@tensorport/core';
import { GraphBuilder } from '@tensorport/onnx-builder';

/** `y = x + x` over four floats, in StableHLO. */
export const doublingProgram: Program = {
  format: 'stablehlo',
  source: `
    func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
      %y = stablehlo.add %x, %x : tensor<4xf32>
      return %y : tensor<4xf32>
    }`,
};

/** The same as an ONNX model. */
export function doublingModel(): Uint8Array {
  const graph = new GraphBuilder();
  const x = graph.input('x', 'float32', [4]);
  graph.node('Add', [x, x], ['y']);
  graph.output('y', 'float32', [4]);
  return graph.toModel();
}
