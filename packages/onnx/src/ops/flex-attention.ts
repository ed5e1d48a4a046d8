// FlexAttention is attention in three parts, with the nodes of its subgraphs between them.

import { badFile } from '@tensorport/graph';
import { convert } from '@tensorport/graph/ir';
import type { Graph, Node } from '../read/graph.js';
import { Attributes } from './attributes.js';
import { scoresOf, weigh, weightsOf, withHeads } from './heads.js';
import { type Operator, operator, partOf } from './operator.js';
import { workingFloat } from './rounding.js';

const scores = operator(2, ({ inputs: [query, key], attributes }) =>
  convert(
    scoresOf(query, key, attributes.get('scale', 'floats')?.[0]),
    attributes.dtype('softmax_precision', workingFloat(query.dtype)),
  ),
);

const softmax = operator(1, ({ inputs: [x] }) =>
  convert(weightsOf(convert(withHeads(x), workingFloat(x.dtype))), x.dtype),
);

const sums = operator(2, ({ inputs: [weights, value] }) => weigh(withHeads(weights), value));

export const FlexAttention: Operator = {
  ...operator(3, () => {
    throw badFile('it is lowered in parts');
  }),
  parts: { scores, softmax, sums },
  split(node, names) {
    const [query, key, value] = node.inputs as [string, string, string];
    if (node.outputs.length !== 1) throw badFile('it must have one output');
    const attributes = new Attributes(node.attributes);
    const onScores = modifier(attributes.get('score_mod', 'graph'), names.fresh('scores'));
    const onWeights = modifier(attributes.get('prob_mod', 'graph'), names.fresh('weights'));
    const others = new Map([...node.attributes].filter(([, { kind }]) => kind !== 'graph'));
    attributes.ignore(...others.keys());
    attributes.checkAllRead();
    return [
      { ...partOf(node, 'scores', [query, key], onScores.input), attributes: others },
      ...onScores.nodes,
      partOf(node, 'softmax', [onScores.output], onWeights.input),
      ...onWeights.nodes,
      partOf(node, 'sums', [onWeights.output, value], node.outputs[0] as string),
    ];
  },
};

/** The nodes of a subgraph and the names at its two ends. With no subgraph, both ends are `name`. */
function modifier(
  graph: Graph | undefined,
  name: string,
): { input: string; nodes: readonly Node[]; output: string } {
  if (!graph) return { input: name, nodes: [], output: name };
  const [[input], [output]] = [graph.inputs, graph.outputs];
  if (input && output && graph.inputs.length + graph.outputs.length === 2) {
    return { input: input.name, nodes: graph.nodes, output: output.name };
  }
  throw badFile('each of its subgraphs must have one input and one output');
}
