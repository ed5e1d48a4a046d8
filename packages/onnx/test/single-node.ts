import { GraphBuilder } from '@tensorport/onnx-builder';
import { expectAgreement, load, openPeer, runHere } from './peer.js';

/** Marks a tensor as an input of the graph. Any other becomes an initializer. */
export const fed = (tensor) => ({ fed: tensor });

/** Compares a graph of one node with the peer. Every size of its inputs is left open. */
export function expectNode(operator, inputs, { attributes, outputs, ...options } = {}) {
  return expectNodes(operator, { node: { inputs, attributes, outputs } }, options);
}

/** The same for several nodes, which share one compile. */
export async function expectNodes(operator, nodes, options?) {
  const { graph, feeds } = graphOfNodes(operator, nodes);
  await expectAgreement(graph, [feeds], options);
}

/** Each node is `{ inputs, attributes, outputs }`. Its results are named by its key and a number. */
function graphOfNodes(operator, nodes) {
  const graph = new GraphBuilder();
  const feeds = {};
  for (const [key, { inputs, attributes, outputs }] of Object.entries(nodes)) {
    const names = inputs.map((input, position) => {
      if (!input?.fed) return input;
      const name = `${key} input ${position}`;
      feeds[name] = input.fed;
      const shape = input.fed.shape.map((_, axis) => `${name}_${axis}`);
      return graph.input(name, input.fed.dtype, shape);
    });
    const dtypes = outputs ?? [(inputs[0].fed ?? inputs[0]).dtype];
    const results = dtypes.map((_, position) => `${key} ${position}`);
    graph.node(operator, names, results, attributes);
    for (const [position, name] of results.entries()) graph.output(name, dtypes[position]);
  }
  return { graph, feeds };
}

/** The results of these nodes here alone. */
export async function runNodes(operator, nodes) {
  const { graph, feeds } = graphOfNodes(operator, nodes);
  await using model = await load(graph);
  return await runHere(model, feeds);
}

/** Their results on the peer alone. */
export async function runOnPeer(operator, nodes) {
  const { graph, feeds } = graphOfNodes(operator, nodes);
  await using peer = await openPeer(graph.toModel());
  return await peer.run(feeds);
}
