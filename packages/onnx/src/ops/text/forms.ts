// Finds the values that are strings or maps. In a graph a string is its code, and a map is a vector of
// values and one of keys, so the operators that only move elements need know nothing of either.

import { isTurnOver, type Steps } from '@tensorport/core/backend';
import {
  badFile,
  type Form,
  keysOf,
  quote,
  TEXT_CODE,
  type Texts,
  within,
} from '@tensorport/graph';
import {
  describeNode,
  type Graph,
  mapSubgraphs,
  type Node,
  type Port,
  subgraphsOf,
} from '../../read/graph.js';
import { textWeight } from '../../read/text-weight.js';
import type { Operator, TextUse } from '../operator.js';
import { operatorOf } from '../table.js';
import { moverOf } from './movers.js';

/** The graph, with each node told which of its inputs are strings. Its names must all differ. */
export function withForms(graph: Graph, texts: Texts): Steps<Graph> {
  return new Forms(texts).ofModel(graph);
}

class Forms {
  readonly #texts: Texts;
  readonly #strings = new Set<string>();
  /** The type of each map's keys. */
  readonly #maps = new Map<string, Form['keys']>();

  constructor(texts: Texts) {
    this.#texts = texts;
  }

  *ofModel(graph: Graph): Steps<Graph> {
    for (const [name, { isText }] of graph.weights) if (isText) this.#strings.add(name);
    for (const { name, form } of graph.inputs) if (form?.keys) this.#maps.set(name, form.keys);
    const result = yield* this.#ofGraph(graph, []);
    return { ...result, outputs: graph.outputs.map((port) => this.#ofOutput(port)) };
  }

  /** `given` says which of the last inputs are strings, since a subgraph need not declare that. */
  *#ofGraph(graph: Graph, given: readonly boolean[]): Steps<Graph> {
    for (const [at, { name, form }] of graph.inputs.entries()) {
      if (form?.isText || given.at(at - graph.inputs.length)) this.#strings.add(name);
    }
    const nodes: Node[] = [];
    for (const node of graph.nodes) {
      const { text } = operatorOf(node) as Operator;
      const makesText = text && (text.mayMakeText?.(node) ?? true);
      const isConcerned = makesText || this.#hasAny(node.inputs) || subgraphsOf(node).length > 0;
      try {
        if (isConcerned) nodes.push(...(yield* this.#ofNode(node, text)));
        else nodes.push(node);
      } catch (error) {
        throw within(describeNode(node), error);
      }
      if (isTurnOver()) yield;
    }
    return { ...graph, nodes };
  }

  #hasAny(names: readonly string[]): boolean {
    return names.some((name) => this.#strings.has(name) || this.#maps.has(name));
  }

  *#ofNode(given: Node, use: TextUse | undefined): Steps<Node[]> {
    const [first = ''] = given.inputs;
    const keys = this.#maps.get(first);
    if (keys && given.operator === 'Identity') return this.#copyMap(given, keys);
    const isMap = given.inputs.map((name) => this.#maps.has(name));
    if (isMap.includes(true, use?.takesMap ? 1 : 0)) throw badFile('it cannot take a map');
    if (use?.takesMap && !keys) throw badFile('it needs a map');
    const textInputs = given.inputs.map((name) => this.#strings.has(name));
    if (subgraphsOf(given).length > 0) return [yield* this.#ofControl(given, textInputs)];

    let node: Node = { ...(yield* this.#withCodes(given, use)), textInputs };
    if (keys) {
      const [isText = false] = textInputs;
      node = { ...node, inputs: [first, keysOf(first)], textInputs: [isText, keys === 'string'] };
    }
    const gives = (use ?? moverOf(node)).gives(node);
    for (const [at, name] of node.outputs.entries()) if (name && gives[at]) this.#strings.add(name);
    const [map = ''] = node.outputs;
    if (!use?.givesMap) return [node];
    this.#maps.set(map, gives[1] ? 'string' : 'int64');
    return [{ ...node, outputs: [map, keysOf(map)] }];
  }

  #copyMap(node: Node, keys: Form['keys']): Node[] {
    const [[from = ''], [to = '']] = [node.inputs, node.outputs];
    this.#maps.set(to, keys);
    if (this.#strings.has(from)) this.#strings.add(to);
    return [node, { ...node, inputs: [keysOf(from)], outputs: [keysOf(to)] }];
  }

  *#ofControl(given: Node, textInputs: readonly boolean[]): Steps<Node> {
    const node = yield* mapSubgraphs(given, (body) => this.#ofGraph(body, textInputs));
    for (const { outputs } of subgraphsOf(node)) {
      // A loop's body first gives its condition.
      for (const [at, { name, form }] of outputs
        .slice(node.operator === 'Loop' ? 1 : 0)
        .entries()) {
        if (this.#maps.has(name)) throw badFile('its subgraph cannot give a map');
        const output = node.outputs[at];
        if (output && (form?.isText || this.#strings.has(name))) this.#strings.add(output);
      }
    }
    const keys = node.captures.filter((name) => this.#maps.has(name)).map(keysOf);
    return { ...node, captures: [...node.captures, ...keys] };
  }

  /** Every string of the file has its code before a run gives one to any other. */
  *#withCodes(node: Node, use: TextUse | undefined): Steps<Node> {
    let { attributes } = node;
    for (const [name, fallback] of Object.entries(use?.attributes ?? {})) {
      const { kind, value } = attributes.get(name) ?? { kind: 'strings', value: fallback };
      if (kind !== 'strings' || (value.length === 0 && !attributes.has(name))) continue;
      const codes = yield* textWeight([value.length], value, this.#texts);
      attributes = new Map(attributes).set(name, { kind: 'tensor', value: codes });
    }
    return { ...node, attributes };
  }

  /** One that the file only names gets the form that it comes to. */
  #ofOutput(port: Port): Port {
    const { name, dtype, form } = port;
    const keys = this.#maps.get(name);
    // An empty optional has no type of its own.
    const isText = this.#strings.has(name) || Boolean(form?.isOptional && form.isText);
    if (!dtype && keys) return { ...port, dtype: 'float32', form: { keys, isSequence: true } };
    if (!dtype) return isText ? { ...port, dtype: TEXT_CODE, form: { ...form, isText } } : port;
    if (form?.keys === keys && isText === Boolean(form?.isText)) return port;
    throw badFile(`the output ${quote(name)} does not come to the type that it declares`);
  }
}
