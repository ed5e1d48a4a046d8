import { GraphBuilder } from '@tensorport/onnx-builder';
import { expectAgreement } from './peer.js';

/** Marks a tensor as an input of the graph. Any other becomes an initializer. */
export const fed = (tensor) => ({ fed: tensor });

/** Compares a graph of one node with the peer. Every size of its inputs is left open. */
export async function expectNode(operator, inputs, { attributes, outputs, ...options } = {}) {
  const graph = new GraphBuilder();
  const feeds = {};
  const names = inputs.map((input, position) => {
    if (!input?.fed) return input;
    const name = `x${position}`;
    feeds[name] = input.fed;
    const shape = input.fed.shape.map((_, axis) => `${name}_${axis}`);
    return graph.input(name, input.fed.dtype, shape);
  });
  const dtypes = outputs ?? [(inputs[0].fed ?? inputs[0]).dtype];
  const results = dtypes.map((_, position) => `y${position}`);
  graph.node(operator, names, results, attributes);
  for (const [position, name] of results.entries()) graph.output(name, dtypes[position]);
  await expectAgreement(graph, [feeds], options);
}
