import { type Attribute, type Graph, identity, type Node, type Port } from '../read/graph.js';
import type { Names } from '../read/scopes.js';

/** A loop that only its trip count ends. */
interface Counted {
  readonly count: string;
  readonly initial: readonly string[];
  readonly outputs: readonly string[];
  /** What its body reads besides that which the node's own body does. */
  readonly reads: readonly string[];
  /** Takes the carried values, and gives them and any that are stacked. `step` names the iteration. */
  body(step: string): Graph;
}

/** `node` with the inputs and the body of a Loop, for an operator that lowers as one. */
export function countedLoop(node: Node, names: Names, loop: Counted): Node {
  const step: Port = { name: names.fresh('step'), dtype: 'int64', shape: [] };
  const going: Port = { name: names.fresh('going'), dtype: 'bool', shape: [] };
  const goingOn = { ...going, name: names.fresh('going') };
  const body = loop.body(step.name);
  const value = {
    ...body,
    inputs: [step, going, ...body.inputs],
    outputs: [goingOn, ...body.outputs],
    nodes: [identity(going.name, goingOn.name), ...body.nodes],
  };
  return {
    ...node,
    inputs: [loop.count, '', ...loop.initial],
    outputs: loop.outputs,
    attributes: new Map<string, Attribute>([['body', { kind: 'graph', value }]]),
    captures: [...node.captures, ...loop.reads],
  };
}
