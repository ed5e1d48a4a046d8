import type { Steps } from '@tensorport/core/backend';
import { badFile, tooMuch } from '../errors.js';
import { copyNode } from './copy.js';
import {
  type Attribute,
  describeNode,
  type Graph,
  identity,
  mapSubgraphs,
  type Node,
  subgraphsOf,
} from './graph.js';

/** Subgraphs and calls count alike, so this also ends a function that calls itself. */
const MAX_NESTING = 32;
/** A few functions that each call the next twice would otherwise fill the memory. */
const MAX_INLINED_NODES = 500_000;
/** So would a few nodes that are large. `bytesIn` counts them. */
const MAX_INLINED_BYTES = 400_000_000;
/** About what a name, an attribute or a port takes, apart from its text. */
const ENTRY_BYTES = 32;

/** An operator that a model defines for itself. */
export interface LocalFunction {
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  readonly defaults: ReadonlyMap<string, Attribute>;
  readonly nodes: readonly Node[];
}

export function functionKey(call: Pick<Node, 'domain' | 'operator' | 'overload'>): string {
  return JSON.stringify([call.domain, call.operator, call.overload]);
}

export function checkNesting(depth: number): void {
  if (depth > MAX_NESTING) throw tooMuch(`graphs and functions nest more than ${MAX_NESTING} deep`);
}

/** The graph with each call replaced by its function's nodes. */
export function* inlineFunctions(
  graph: Graph,
  functions: ReadonlyMap<string, LocalFunction>,
): Steps<Graph> {
  let count = 0;
  let bytes = 0;

  function charge(node: Node): void {
    bytes += bytesIn(node);
    if (bytes <= MAX_INLINED_BYTES) return;
    throw tooMuch(`its functions come to more than ${MAX_INLINED_BYTES} bytes of nodes`);
  }

  /** A call copies all of its function, even a subgraph that it hands to one that ignores it. */
  function chargeAll(nodes: readonly Node[]): void {
    for (const node of nodes) {
      charge(node);
      for (const subgraph of subgraphsOf(node)) chargeAll(subgraph.nodes);
    }
  }

  function* inGraph(inner: Graph, depth: number): Steps<Graph> {
    const nodes: Node[] = [];
    yield* append(inner.nodes, nodes, depth);
    return { ...inner, nodes };
  }

  function* append(given: readonly Node[], nodes: Node[], depth: number): Steps<void> {
    checkNesting(depth);
    for (const node of given) {
      if (depth > 0 && ++count > MAX_INLINED_NODES) {
        throw tooMuch(`its functions come to more than ${MAX_INLINED_NODES} nodes`);
      }
      charge(node);
      const called = functions.get(functionKey(node));
      if (called) {
        bytes += called.inputs.length * ENTRY_BYTES;
        chargeAll(called.nodes);
        yield* append(bodyFor(node, called, `#${count++}/`), nodes, depth + 1);
      } else nodes.push(yield* mapSubgraphs(node, (inner) => inGraph(inner, depth + 1)));
      yield;
    }
  }

  return functions.size > 0 ? yield* inGraph(graph, 0) : graph;
}

/** About what a copy of a node takes, without the nodes of its subgraphs. */
function bytesIn(node: Node): number {
  const { name, operator, domain, overload = '', inputs, outputs, attributes } = node;
  const inner = subgraphsOf(node).flatMap((graph) => [
    ...[...graph.inputs, ...graph.outputs].map((port) => port.name),
    ...graph.weights.keys(),
  ]);
  const names = [name, operator + domain + overload, ...inputs, ...outputs, ...inner];
  return names.reduce(
    (sum, { length }) => sum + ENTRY_BYTES + length,
    attributes.size * ENTRY_BYTES,
  );
}

/** `prefix` sets the names in this call apart from all others. */
function bodyFor(call: Node, called: LocalFunction, prefix: string): Node[] {
  for (const side of ['inputs', 'outputs'] as const) {
    if (call[side].length <= called[side].length) continue;
    throw badFile(
      `${describeNode(call)} has ${call[side].length} ${side}, but its function has ${called[side].length}`,
    );
  }
  const given = new Map(called.inputs.map((name, at) => [name, call.inputs[at] ?? '']));
  const rename = (name: string): string => given.get(name) ?? prefix + name;
  const resolve = (name: string): Attribute | undefined =>
    call.attributes.get(name) ?? called.defaults.get(name);
  const place = call.name || call.operator;
  const nodes = called.nodes.map((node) => ({
    ...copyNode(node, { rename, resolve }),
    name: `${place}/${node.name || node.outputs[0]}`,
  }));
  const results = call.outputs.flatMap((name, at) =>
    name ? [identity(rename(called.outputs[at] as string), name)] : [],
  );
  return [...nodes, ...results];
}
