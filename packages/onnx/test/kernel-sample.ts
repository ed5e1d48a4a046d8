// The model in samples/version-1-pjrt.tpm, which calls each of pjrt's kernels.

import { GraphBuilder } from '@tensorport/onnx-builder';
import { random } from '@tensorport/test-kit/tensors';

export function kernelSample() {
  const graph = new GraphBuilder();
  const x = graph.input('x', 'float32', [1, 2, 'n', 8]);
  const layer = (input, seed) =>
    graph.apply('Add', [
      graph.apply('MatMul', [input, random([8, 8], 'float32', seed)]),
      random([8], 'float32', seed),
    ]);
  const keys = graph.apply('Transpose', [layer(x, 1)], { perm: [0, 1, 3, 2] });
  const weights = graph.apply('Softmax', [graph.apply('MatMul', [x, keys])]);
  const mixed = graph.apply('MatMul', [weights, layer(x, 2)]);
  graph.node('LayerNormalization', [mixed, random([8]), random([8], 'float32', 3)], ['y']);
  const codes = graph.input('codes', 'uint8', ['m', 16]);
  graph.node('MatMulInteger', [codes, random([16, 12], 'int8')], ['sums']);
  graph.output('y', 'float32');
  graph.output('sums', 'int32');
  return graph;
}
