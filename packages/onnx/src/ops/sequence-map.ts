// SequenceMap is a Loop whose body picks an item of each sequence, and appends its results.

import type { DType } from '@tensorport/core';
import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import { is, scalar, sequence } from '@tensorport/graph/ir';
import type { Graph, Node, Port } from '../read/graph.js';
import type { Names } from '../read/scopes.js';
import { sizeIn, subgraph } from './arguments.js';
import { Attributes } from './attributes.js';
import { SequenceLength } from './containers.js';
import { Loop } from './control.js';
import { countedLoop } from './counted-loop.js';
import { deferred, itemAt, lengthOf } from './items.js';
import { allOf, type Operator, onContainers, operator, partOf } from './operator.js';

/** A tensor goes whole to each iteration, so it counts as being as long as the first sequence. */
const otherLength = onContainers(2, (call) =>
  is(call.inputs[0], 'container') ? lengthOf(call.inputs[0]) : call.inputs[1],
);

const sharedLength = operator([1, Infinity], ({ inputs }) => {
  const length = sizeIn(inputs[0]);
  if (allOf(inputs).every((x) => dims.equal(sizeIn(x), length))) return scalar('int64', length);
  throw invalid('the sequences must be equally long');
});

const item = onContainers(2, (call) =>
  is(call.inputs[0], 'container') ? itemAt(call.inputs[0], call.inputs[1]) : call.inputs[0],
);

const empty = operator(0, ({ attributes }) =>
  sequence(attributes.get('dtype', 'strings')?.[0] as DType, []),
);

/** Unlike SequenceInsert it takes any dtype, since a body need not declare those of its outputs. */
const append = onContainers(2, ({ inputs: [list, result] }) => {
  if (is(result, 'container')) throw badFile('its body must give tensors');
  return deferred('insert', [list, result]);
});

export const SequenceMap: Operator = {
  ...Loop,
  leastInputs: 1,
  parts: { length: SequenceLength, otherLength, sharedLength, item, empty, append },
  split(node, names) {
    const body = bodyOf(node);
    const [first, ...others] = node.inputs as [string];
    const [length, count] = [names.fresh('length'), names.fresh('length')];
    const lengths = others.map((name) =>
      partOf(node, 'otherLength', [name, length], names.fresh('length')),
    );
    const lists = node.outputs.map((_, at) => {
      const { dtype = 'float32' } = body.outputs[at] as Port;
      const attributes = new Map([['dtype', { kind: 'strings', value: [dtype] } as const]]);
      return { ...partOf(node, 'empty', [], names.fresh('list')), attributes };
    });
    return [
      partOf(node, 'length', [first], length),
      ...lengths,
      partOf(node, 'sharedLength', [length, ...outputsOf(lengths)], count),
      ...lists,
      countedLoop(node, names, {
        count,
        initial: outputsOf(lists),
        outputs: node.outputs,
        reads: node.inputs,
        body: (step) => loopBody(node, body, step, names),
      }),
    ];
  },
};

function bodyOf({ inputs, outputs, attributes: given }: Node): Graph {
  if (inputs.includes('')) throw badFile('it leaves out an input of its body');
  const attributes = new Attributes(given);
  const body = subgraph(attributes, 'body', inputs.length);
  attributes.checkAllRead();
  if (body.outputs.length >= outputs.length) return body;
  throw badFile(`its body must have ${outputs.length} outputs, but has ${body.outputs.length}`);
}

function loopBody(node: Node, body: Graph, step: string, names: Names): Graph {
  const list = (): Port => ({ name: names.fresh('list'), dtype: undefined, shape: undefined });
  const [inputs, outputs] = [node.outputs.map(list), node.outputs.map(list)];
  const nameAt = (ports: readonly Port[], at: number): string => (ports[at] as Port).name;
  const items = node.inputs.map((name, at) =>
    partOf(node, 'item', [name, step], nameAt(body.inputs, at)),
  );
  const appends = outputs.map(({ name }, at) =>
    partOf(node, 'append', [nameAt(inputs, at), nameAt(body.outputs, at)], name),
  );
  return { ...body, inputs, outputs, nodes: [...items, ...body.nodes, ...appends] };
}

function outputsOf(nodes: readonly Node[]): string[] {
  return nodes.flatMap(({ outputs }) => outputs);
}
