import { isTurnOver, type Steps } from '@tensorport/core/backend';
import type { Graph, Node } from './graph.js';

/**
 * The graph with only the last of the initializers and Constant nodes that share a name. Tools that merge
 * graphs leave these behind, and onnxruntime takes a Constant as one more initializer.
 */
export function* withLastConstants(graph: Graph): Steps<Graph> {
  const last = new Map<string, Node>();
  let isRepeated = false;
  for (const node of graph.nodes) {
    const name = constantOf(node);
    if (name) {
      isRepeated ||= last.has(name) || graph.weights.has(name);
      last.set(name, node);
    }
    if (isTurnOver()) yield;
  }
  if (!isRepeated) return graph;
  return {
    ...graph,
    weights: new Map([...graph.weights].filter(([name]) => !last.has(name))),
    nodes: graph.nodes.filter((node) => (last.get(constantOf(node)) ?? node) === node),
  };
}

/** The name that a Constant node defines. It is empty for any other. */
function constantOf({ operator, domain, outputs: [name = ''] }: Node): string {
  return operator === 'Constant' && domain === '' ? name : '';
}
