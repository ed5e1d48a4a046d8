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
  return {
    ...node,
    attributes: copyAttributes(node.attributes, changes),
    inputs: node.inputs.map(rename),
    outputs: node.outputs.map(rename),
    captures: node.captures.map(rename),
  };
}

function copyAttributes(given: Node['attributes'], changes: Changes): Node['attributes'] {
  let attributes: Map<string, Attribute> | undefined;
  for (const [name, attribute] of given) {
    const copy = copyAttribute(attribute, changes);
    if (copy === attribute) continue;
    attributes ??= new Map(given);
    if (copy) attributes.set(name, copy);
    else attributes.delete(name);
  }
  return attributes ?? given;
}

function copyAttribute(attribute: Attribute, changes: Changes): Attribute | undefined {
  if (attribute.kind === 'reference') return changes.resolve?.(attribute.value);
  if (attribute.kind !== 'graph') return attribute;
  return { kind: 'graph', value: copyGraph(attribute.value, changes) };
}

/** Its nodes are copied when they are first read, so a branch that is not taken costs nothing. */
function copyGraph(graph: Graph, changes: Changes): Graph {
  const copyPort = (port: Port): Port => ({ ...port, name: changes.rename(port.name) });
  let nodes: Node[] | undefined;
  return {
    inputs: graph.inputs.map(copyPort),
    outputs: graph.outputs.map(copyPort),
    weights: new Map([...graph.weights].map(([name, weight]) => [changes.rename(name), weight])),
    get nodes() {
      nodes ??= graph.nodes.map((node) => copyNode(node, changes));
      return nodes;
    },
  };
}
