import type { Attribute, Graph, Node, Port } from './graph.js';

/** How a copy of some nodes differs from them. */
export interface Changes {
  rename(name: string): string;
  /** The attribute that a reference stands for. With none, the node goes without. */
  resolve?(name: string): Attribute | undefined;
}

/** A copy of a node and its subgraphs. */
export function copyNode(node: Node, changes: Changes): Node {
  const rename = (name: string): string => name && changes.rename(name);
  const attributes = new Map<string, Attribute>();
  for (const [name, attribute] of node.attributes) {
    const copy = copyAttribute(attribute, changes);
    if (copy) attributes.set(name, copy);
  }
  return {
    ...node,
    attributes,
    inputs: node.inputs.map(rename),
    outputs: node.outputs.map(rename),
    captures: node.captures.map(rename),
  };
}

function copyAttribute(attribute: Attribute, changes: Changes): Attribute | undefined {
  if (attribute.kind === 'reference') return changes.resolve?.(attribute.value);
  if (attribute.kind !== 'graph') return attribute;
  return { kind: 'graph', value: copyGraph(attribute.value, changes) };
}

export function copyGraph({ inputs, outputs, weights, nodes }: Graph, changes: Changes): Graph {
  const copyPort = (port: Port): Port => ({ ...port, name: changes.rename(port.name) });
  return {
    inputs: inputs.map(copyPort),
    outputs: outputs.map(copyPort),
    weights: new Map([...weights].map(([name, weight]) => [changes.rename(name), weight])),
    nodes: nodes.map((node) => copyNode(node, changes)),
  };
}
