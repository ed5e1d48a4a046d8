import { isTurnOver, type Steps } from '@tensorport/core/backend';
import { badFile, tooMuch } from '@tensorport/graph';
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
export const MAX_NESTING = 32;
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
  const { domain, operator, overload = '' } = call;
  return `${domain.length} ${operator.length} ${domain}${operator}${overload}`;
}

export function checkNesting(depth: number): void {
  if (depth > MAX_NESTING) throw tooMuch(`graphs and functions nest more than ${MAX_NESTING} deep`);
}

/** A count of what calls expand to, which throws as soon as it passes a limit. */
class Expansion {
  nodes = 0;
  bytes = 0;

  add(nodes: number, bytes: number): void {
    this.nodes += nodes;
    this.bytes += bytes;
    if (this.nodes > MAX_INLINED_NODES) {
      throw tooMuch(`its functions come to more than ${MAX_INLINED_NODES} nodes`);
    }
    if (this.bytes > MAX_INLINED_BYTES) {
      throw tooMuch(`its functions come to more than ${MAX_INLINED_BYTES} bytes of nodes`);
    }
  }

  /** Adds a node that lies at this depth, and that may be a call. */
  addNode(node: Node, depth: number, called: LocalFunction | undefined): void {
    const bytes = bytesIn(node) + (called?.inputs.length ?? 0) * ENTRY_BYTES;
    this.add(Number(depth > 0) + Number(called !== undefined), bytes);
  }
}

type Functions = ReadonlyMap<string, LocalFunction>;

/** The graph with each call replaced by its function's nodes. */
export function* inlineFunctions(graph: Graph, functions: Functions): Steps<Graph> {
  if (functions.size === 0) return graph;
  yield* countAhead(graph, functions);
  // Only the copies show what callers pass in: long names, and subgraphs.
  const total = new Expansion();

  function* inGraph(inner: Graph, depth: number): Steps<Graph> {
    const nodes: Node[] = [];
    yield* append(inner.nodes, nodes, depth);
    return { ...inner, nodes };
  }

  function* append(given: Iterable<Node>, nodes: Node[], depth: number): Steps<void> {
    checkNesting(depth);
    for (const node of given) {
      const called = functions.get(functionKey(node));
      total.addNode(node, depth, called);
      if (called) yield* append(bodyFor(node, called, `#${total.nodes}/`), nodes, depth + 1);
      else nodes.push(yield* mapSubgraphs(node, (inner) => inGraph(inner, depth + 1)));
      if (isTurnOver()) yield;
    }
  }

  return yield* inGraph(graph, 0);
}

/** Throws if the functions alone pass a limit. It reads each once, and copies nothing. */
function* countAhead(graph: Graph, functions: Functions): Steps {
  const known = new Map<LocalFunction, Expansion>();
  function* count(nodes: readonly Node[], depth: number, total: Expansion): Steps<Expansion> {
    checkNesting(depth);
    for (const node of nodes) {
      const called = functions.get(functionKey(node));
      total.addNode(node, depth, called);
      if (called) {
        const own = known.get(called) ?? (yield* count(called.nodes, depth + 1, new Expansion()));
        known.set(called, own);
        // Each output takes a node that gives it its name.
        total.add(own.nodes + node.outputs.filter(Boolean).length, own.bytes);
      } else for (const inner of subgraphsOf(node)) yield* count(inner.nodes, depth + 1, total);
      if (isTurnOver()) yield;
    }
    return total;
  }
  yield* count(graph.nodes, 0, new Expansion());
}

/** About what a copy of a node takes, without the nodes of its subgraphs. */
function bytesIn(node: Node): number {
  const { name, operator, domain, overload = '', inputs, outputs, attributes } = node;
  let bytes = attributes.size * ENTRY_BYTES;
  const addName = ({ length }: string): void => {
    bytes += ENTRY_BYTES + length;
  };
  for (const names of [[name, operator + domain + overload], inputs, outputs]) {
    names.forEach(addName);
  }
  for (const graph of subgraphsOf(node)) {
    for (const port of graph.inputs.concat(graph.outputs)) addName(port.name);
    for (const weight of graph.weights.keys()) addName(weight);
  }
  return bytes;
}

/** `prefix` sets the names in this call apart from all others. */
function* bodyFor(call: Node, called: LocalFunction, prefix: string): Generator<Node> {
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
  for (const node of called.nodes) {
    const name = `${place}/${node.name || node.outputs[0]}`;
    yield { ...copyNode(node, { rename, resolve }), name };
  }
  for (const [at, name] of call.outputs.entries()) {
    if (name) yield identity(rename(called.outputs[at] as string), name);
  }
}
