import { isTurnOver, type Steps } from '@tensorport/core/backend';
import { RANDOM_KEY } from '@tensorport/graph';
import { type Graph, mapSubgraphs, type Node, subgraphsOf } from '../read/graph.js';
import { ORDINAL } from './generator.js';
import type { Operator } from './operator.js';
import { operatorOf } from './table.js';

/** The graph with the inputs and the ordinal that `drawing` expects on each node that draws. */
export function withStreams(graph: Graph): Steps<Graph> {
  let ordinal = 0;
  function* supply(inner: Graph, sources: readonly string[]): Steps<Graph> {
    const nodes: Node[] = [];
    for (const node of inner.nodes) {
      const { draws, mostInputs } = operatorOf(node) as Operator;
      if (draws?.(node)) {
        const own = Array.from({ length: mostInputs }, (_, at) => node.inputs[at] ?? '');
        const attributes = new Map(node.attributes);
        attributes.set(ORDINAL, { kind: 'integers', value: [ordinal++] });
        nodes.push({ ...node, inputs: [...own, ...sources], attributes });
      } else nodes.push(subgraphsOf(node).length > 0 ? yield* enter(node, sources) : node);
      if (isTurnOver()) yield;
    }
    return { ...inner, nodes };
  }
  function* enter(node: Node, sources: readonly string[]): Steps<Node> {
    const before = ordinal;
    // A loop's first input counts its iterations, and a branch has no inputs.
    const supplied = yield* mapSubgraphs(node, (body) =>
      supply(body, [...sources, ...body.inputs.slice(0, 1).map(({ name }) => name)]),
    );
    return ordinal > before ? { ...supplied, captures: [...node.captures, ...sources] } : node;
  }
  return supply(graph, [RANDOM_KEY.name]);
}
