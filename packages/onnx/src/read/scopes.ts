import { isTurnOver, type Steps } from '@tensorport/core/backend';
import {
  type Graph,
  hasSubgraphs,
  identity,
  mapSubgraphs,
  type Node,
  type Port,
  type Weight,
} from './graph.js';

/** What a name in the file stands for at some place in it. */
type Lookup = (name: string) => string;

/** Hands out names that no other value in a model has. */
export class Names {
  readonly #taken = new Set<string>();
  /** It never goes back, so no suffix is tried twice. */
  #suffix = 0;

  static *of(graph: Graph): Steps<Names> {
    const names = new Names();
    yield* eachNameIn(graph, (name) => names.#taken.add(name));
    return names;
  }

  /** `wanted` itself if it is free, so that errors use the file's spelling. */
  fresh(wanted: string): string {
    let name = wanted;
    while (this.#taken.has(name)) name = `${wanted}#${this.#suffix++}`;
    this.#taken.add(name);
    return name;
  }
}

/**
 * The graph with one namespace for itself and all its subgraphs, whose initializers become its own.
 * A subgraph's nodes can then run among those around it.
 */
export function* inOneScope(graph: Graph, names: Names): Steps<Graph> {
  const weights = new Map(graph.weights);
  const rename = (inner: Graph): Steps<Graph> =>
    renameSubgraph(inner, (name) => name, { names, weights });
  const nodes: Node[] = [];
  for (const node of graph.nodes) {
    nodes.push(hasSubgraphs(node) ? yield* mapSubgraphs(node, rename) : node);
    if (isTurnOver()) yield;
  }
  return { ...graph, nodes, weights };
}

interface Model {
  readonly names: Names;
  readonly weights: Map<string, Weight>;
}

function* renameNodes(nodes: readonly Node[], lookup: Lookup, model: Model): Steps<Node[]> {
  const renamed: Node[] = [];
  for (const node of nodes) {
    renamed.push({
      ...(yield* mapSubgraphs(node, (graph) => renameSubgraph(graph, lookup, model))),
      inputs: node.inputs.map(lookup),
      outputs: node.outputs.map(lookup),
      captures: node.captures.map(lookup),
    });
    if (isTurnOver()) yield;
  }
  return renamed;
}

function* renameSubgraph(graph: Graph, outer: Lookup, model: Model): Steps<Graph> {
  const { names, weights } = model;
  const own = new Map<string, string>();
  yield* eachNameIn(graph, (name) => own.set(name, own.get(name) ?? names.fresh(name)));
  const lookup: Lookup = (name) => own.get(name) ?? outer(name);
  const rename = (port: Port): Port => ({ ...port, name: lookup(port.name) });
  for (const [name, weight] of graph.weights) weights.set(lookup(name), weight);
  const nodes = yield* renameNodes(graph.nodes, lookup, model);
  // Each output gets a name of its own, even if it repeats another or passes an input on.
  const outputs = graph.outputs.map(rename).map((port) => {
    const name = names.fresh(port.name);
    nodes.push(identity(port.name, name));
    return { ...port, name };
  });
  // Old files list every initializer as an input.
  const inputs = graph.inputs.filter(({ name }) => !graph.weights.has(name)).map(rename);
  return { inputs, outputs, nodes, weights: new Map() };
}

/** Visits the names that a graph defines. */
function* eachNameIn({ inputs, weights, nodes }: Graph, visit: (name: string) => void): Steps {
  for (const { name } of inputs) if (name) visit(name);
  for (const name of weights.keys()) if (name) visit(name);
  for (const { outputs } of nodes) {
    for (const name of outputs) if (name) visit(name);
    if (isTurnOver()) yield;
  }
}
