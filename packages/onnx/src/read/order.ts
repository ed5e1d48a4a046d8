import { isTurnOver, type Steps } from '@tensorport/core/backend';
import { badFile, quote } from '@tensorport/graph';
import {
  describeNode,
  type Graph,
  hasSubgraphs,
  mapSubgraphs,
  type Node,
  readsOf,
} from './graph.js';

/**
 * The graph with each node after those that it reads from, and otherwise in the file's order.
 * Throws on a cycle, and on a value that is defined twice or never.
 */
export function inOrder(graph: Graph): Steps<Graph> {
  return order(graph, undefined);
}

/** For a subgraph, `captures` collects the names that it reads but does not define. */
function* order(graph: Graph, captures: Set<string> | undefined): Steps<Graph> {
  const nodes: Node[] = [];
  for (const node of graph.nodes) {
    nodes.push(hasSubgraphs(node) ? yield* withCaptures(node) : node);
    if (isTurnOver()) yield;
  }
  const given = new Set(['', ...graph.weights.keys(), ...graph.inputs.map(({ name }) => name)]);
  const { producers, early } = yield* producersOf(nodes, given);
  const outputs = graph.outputs.map(({ name }) => name);
  if (captures) {
    for (const name of [...early, ...outputs]) {
      if (given.has(name) || producers.has(name)) continue;
      captures.add(name);
      given.add(name);
    }
  }
  const isInOrder = [...early].every((name) => given.has(name));
  const ordered = isInOrder ? nodes : yield* sort(nodes, given, producers);
  for (const name of outputs) {
    const isDefined = name !== '' && (given.has(name) || producers.has(name));
    if (!isDefined) throw badFile(`no node computes the output ${quote(name)}`);
  }
  return { ...graph, nodes: captures ? yield* nodesFor(ordered, outputs) : ordered };
}

function* withCaptures(node: Node): Steps<Node> {
  const captures = new Set<string>();
  const ordered = yield* mapSubgraphs(node, (graph) => order(graph, captures));
  return { ...ordered, captures: [...captures] };
}

function* sort(
  nodes: readonly Node[],
  given: ReadonlySet<string>,
  producers: ReadonlyMap<string, Node>,
): Steps<Node[]> {
  const ordered = new Set<Node>();
  const open = new Set<Node>();

  // The stack is explicit because a chain of nodes may be far deeper than the call stack.
  const stack = nodes.toReversed();
  for (let node = stack.at(-1); node; node = stack.at(-1)) {
    if (open.delete(node) || ordered.has(node)) {
      ordered.add(node);
      stack.pop();
      continue;
    }
    open.add(node);
    for (const name of readsOf(node)) {
      if (given.has(name)) continue;
      const producer = producers.get(name);
      if (!producer)
        throw badFile(`${describeNode(node)} reads the undefined value ${quote(name)}`);
      if (open.has(producer)) throw badFile(`${describeNode(node)} is part of a cycle`);
      if (!ordered.has(producer)) stack.push(producer);
    }
    if (isTurnOver()) yield;
  }
  return [...ordered];
}

/** `early` has the names that are read before any node has given them. */
function* producersOf(
  nodes: readonly Node[],
  given: ReadonlySet<string>,
): Steps<{ producers: Map<string, Node>; early: Set<string> }> {
  const producers = new Map<string, Node>();
  const early = new Set<string>();
  for (const node of nodes) {
    for (const name of readsOf(node)) if (!producers.has(name) && !given.has(name)) early.add(name);
    for (const name of node.outputs) {
      if (name === '') continue;
      if (given.has(name) || producers.has(name)) {
        throw badFile(`${describeNode(node)} defines ${quote(name)} a second time`);
      }
      producers.set(name, node);
    }
    if (isTurnOver()) yield;
  }
  return { producers, early };
}

/** The names that `nodes` read, and then `outputs`. */
export function* readsOfAll(
  nodes: readonly Node[],
  outputs: readonly string[],
): Steps<Set<string>> {
  const names = new Set<string>();
  for (const node of nodes) {
    for (const name of readsOf(node)) names.add(name);
    if (isTurnOver()) yield;
  }
  for (const name of outputs) names.add(name);
  return names;
}

/** Those of the ordered `nodes` that `outputs` depend on. */
export function* nodesFor(nodes: readonly Node[], outputs: readonly string[]): Steps<Node[]> {
  const wanted = new Set(outputs);
  const kept: Node[] = [];
  for (const node of nodes.toReversed()) {
    if (!node.outputs.some((name) => name !== '' && wanted.has(name))) continue;
    kept.push(node);
    for (const name of readsOf(node)) wanted.add(name);
    if (isTurnOver()) yield;
  }
  return kept.reverse();
}
