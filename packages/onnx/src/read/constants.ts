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
function constantOf({ operator, domain, outputs }: Node): string {
  return operator === 'Constant' && domain === '' ? (outputs[0] ?? '') : '';
}

/**
 * The graph with its plain Constant nodes as initializers, which cost later passes nothing. They are often
 * a third of an exporter's nodes. Call it once the graph is checked and in order.
 */
export function* withConstantsAsWeights(graph: Graph): Steps<Graph> {
  const ports = new Set([...graph.inputs, ...graph.outputs].map(({ name }) => name));
  const weights = new Map(graph.weights);
  const nodes: Node[] = [];
  for (const node of graph.nodes) {
    const name = constantOf(node);
    const isPlain = name && node.outputs.length === 1 && node.attributes.size === 1;
    const given = isPlain && !ports.has(name) ? node.attributes.get('value') : undefined;
    if (given?.kind === 'tensor' && !given.value.isText) weights.set(name, given.value);
    else nodes.push(node);
    if (isTurnOver()) yield;
  }
  return { ...graph, weights, nodes };
}
