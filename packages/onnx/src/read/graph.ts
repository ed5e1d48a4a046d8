import type { Steps } from '@tensorport/core/backend';
import { type Port, quote } from '@tensorport/graph';
import type { Weight as Bytes } from '@tensorport/graph/ir';
import type { Column, Integer } from '@tensorport/weights-mmap/onnx';

export type { Port };

export interface Weight extends Bytes {
  /** Set if its elements are the codes of strings. */
  readonly isText?: true;
}

/** The value of each kind of attribute. Numbers and strings are lists, of one or more. */
export interface AttributeValues {
  integers: readonly Integer[];
  floats: readonly number[];
  strings: readonly string[];
  /** A list that holds the weights of a classical model. */
  column: Column;
  /** What an operator has made of other attributes, at load. */
  prepared: object;
  tensor: Weight;
  graph: Graph;
  /** In a function, the name of the caller's attribute that gives the value. */
  reference: string;
  other: undefined;
}

export type Attribute = {
  [K in keyof AttributeValues]: { readonly kind: K; readonly value: AttributeValues[K] };
}[keyof AttributeValues];

export interface Node {
  readonly name: string;
  readonly operator: string;
  /** Empty for the standard's own operators. */
  readonly domain: string;
  /** Tells apart functions of one name. */
  readonly overload?: string;
  /** The version of its domain that the model imports. */
  readonly opset: number;
  /** An empty name stands for an optional input or output that is left out. */
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  readonly attributes: ReadonlyMap<string, Attribute>;
  /** The values around it that its subgraphs read. `inOrder` finds them. */
  readonly captures: readonly string[];
  /** Set if it does one part of the work of a node in the file. */
  readonly part?: string;
  /** Which of its inputs are strings. It may be absent if none is. */
  readonly textInputs?: readonly boolean[] | undefined;
}

export interface Graph {
  readonly inputs: readonly Port[];
  readonly outputs: readonly Port[];
  readonly weights: ReadonlyMap<string, Weight>;
  readonly nodes: readonly Node[];
}

/** How errors name a node. One without a name goes by its first output. */
export function describeNode({ name, operator, outputs }: Node): string {
  const known = name ? quote(name) : `for ${quote(outputs[0] ?? '')}`;
  return `node ${known} (${quote(operator).slice(1, -1)})`;
}

export function hasSubgraphs({ attributes }: Node): boolean {
  if (attributes.size === 0) return false;
  for (const { kind } of attributes.values()) if (kind === 'graph') return true;
  return false;
}

const NO_GRAPHS: readonly Graph[] = [];

export function subgraphsOf(node: Node): readonly Graph[] {
  if (!hasSubgraphs(node)) return NO_GRAPHS;
  return [...node.attributes.values()].flatMap(({ kind, value }) =>
    kind === 'graph' ? value : [],
  );
}

/** The node with each of its subgraphs changed. */
export function* mapSubgraphs(node: Node, change: (graph: Graph) => Steps<Graph>): Steps<Node> {
  if (!hasSubgraphs(node)) return node;
  const attributes = new Map(node.attributes);
  for (const [name, { kind, value }] of node.attributes) {
    if (kind === 'graph') attributes.set(name, { kind, value: yield* change(value) });
  }
  return { ...node, attributes };
}

/** Every value that must exist before the node runs. */
export function readsOf({ inputs, captures }: Node): readonly string[] {
  return captures.length === 0 ? inputs : inputs.concat(captures);
}

/** A node that gives a value a second name. */
export function identity(input: string, output: string): Node {
  return standardNode('Identity', [input], [output]);
}

/** A node that is not in the file. */
export function standardNode(
  operator: string,
  inputs: readonly string[],
  outputs: readonly string[],
  integers: Readonly<Record<string, readonly number[]>> = {},
): Node {
  const attributes = new Map<string, Attribute>();
  for (const [name, value] of Object.entries(integers)) {
    attributes.set(name, { kind: 'integers', value });
  }
  return { name: '', operator, domain: '', opset: 11, inputs, outputs, attributes, captures: [] };
}

export const STRING_TYPE = 8;

/** What to call a type code that has no dtype. */
export function describeTypeCode(code: number): string {
  return code === STRING_TYPE ? 'the string type' : `the element type ${code}`;
}
