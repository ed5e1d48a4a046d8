import { hostTensor } from '@tensorport/core';
import { GraphBuilder } from '@tensorport/onnx-builder';

/** A matrix whose elements are easy to find among a plan's bytes. */
export function matrix(width: number) {
  const elements = Float32Array.from({ length: width * width }, (_, index) => 0.5 + index);
  return hostTensor('float32', [width, width], elements);
}

/** `y = x @ w`, where `x` is float32 `[rows, width]`. */
export function oneLayer(
  rows: number | string = 1,
  weight: Parameters<GraphBuilder['weight']>[0] = matrix(8),
): Uint8Array {
  const graph = new GraphBuilder();
  const shape = [rows, weight.shape[0] as number];
  graph.node('MatMul', [graph.input('x', 'float32', shape), graph.weight(weight, 'w')], ['y']);
  graph.output('y', 'float32', shape);
  return graph.toModel();
}
