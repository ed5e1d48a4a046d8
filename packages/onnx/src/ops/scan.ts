// Scan is a Loop whose body picks a row of each scanned input.

import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  axesFrom,
  fromSize,
  gather,
  scalar,
  sizeOf,
  slice,
  subtract,
  transpose,
  type Value,
} from '@tensorport/graph/ir';
import type { Graph, Node } from '../read/graph.js';
import type { Names } from '../read/scopes.js';
import { axisIn } from './arguments.js';
import { Attributes } from './attributes.js';
import { fill, prefix, splitBatched } from './batched-scan.js';
import { Loop } from './control.js';
import { countedLoop } from './counted-loop.js';
import { allOf, type Operator, operator, partOf } from './operator.js';

/** The length that the scanned axes share. */
const length = operator([1, Infinity], ({ inputs, attributes }) => {
  const axes = attributes.ints('axes');
  const sizes = allOf(inputs).map((x, at) => sizeOf(x, axisIn(x.shape.length, axes[at] ?? 0)));
  const [first] = sizes as [dims.Dim];
  if (sizes.every((size) => dims.equal(size, first))) return scalar('int64', first);
  throw invalid(`the scanned axes must be equally long, but have the sizes ${dims.format(sizes)}`);
});

const row = operator(2, ({ inputs: [x, step], attributes }) => {
  const axis = axisIn(x.shape.length, attributes.int('axis'));
  const last = fromSize('int64', dims.subtract(sizeOf(x, axis), 1));
  return gather(x, attributes.flag('reverse') ? subtract(last, step) : step, axis);
});

/** Puts the rows that the loop has stacked in the order and on the axis that the node asks for. */
const arrange = operator(1, ({ inputs: [rows], attributes }) => {
  const rank = rows.shape.length;
  const axis = axisIn(rank, attributes.int('axis'));
  const ordered = attributes.flag('reverse') ? reversed(rows) : rows;
  return transpose(ordered, axesFrom(1, rank - 1).toSpliced(axis, 0, 0));
});

function reversed(rows: Value): Value {
  const { shape } = rows;
  if (dims.less(sizeOf(rows, 0), 2)) return rows;
  const starts = shape.map((size, axis) => (axis === 0 ? dims.subtract(size, 1) : 0));
  return slice(rows, starts, shape, shape.map(() => 1).with(0, -1));
}

export const Scan: Operator = {
  ...Loop,
  parts: { length, row, arrange, prefix, fill },
  split(given, names) {
    if (given.opset >= 9) return asLoop(given, names);
    const [lengths = '', ...inputs] = given.inputs;
    const node = { ...given, inputs };
    const [body, stateCount] = bodyOf(node, new Attributes(node.attributes));
    const splitEntry = (entry: Node): Node[] => asLoop(entry, names);
    return splitBatched({ node, lengths, body, stateCount, splitEntry }, names);
  },
};

function asLoop(node: Node, names: Names): Node[] {
  const attributes = new Attributes(node.attributes);
  const [body, stateCount] = bodyOf(node, attributes);
  const [state, scanned] = [node.inputs.slice(0, stateCount), node.inputs.slice(stateCount)];
  const results = node.outputs.slice(stateCount);
  const reads = waysOf(attributes, 'input', scanned.length);
  const writes = waysOf(attributes, 'output', body.outputs.length - stateCount);
  attributes.checkAllRead();

  const count = names.fresh('length');
  const stacked = results.map((name) => name && names.fresh(name));
  const rows = (step: string): Node[] =>
    body.inputs
      .slice(stateCount)
      .map(({ name }, at) => partOf(node, 'row', [scanned[at] as string, step], name, reads[at]));
  const loop = countedLoop(node, names, {
    count,
    initial: state,
    outputs: [...node.outputs.slice(0, stateCount), ...stacked],
    reads: scanned,
    body: (step) => ({
      ...body,
      inputs: body.inputs.slice(0, stateCount),
      nodes: [...rows(step), ...body.nodes],
    }),
  });
  return [
    partOf(node, 'length', scanned, count, { axes: reads.flatMap(({ axis }) => axis) }),
    loop,
    ...results.flatMap((name, at) =>
      name ? partOf(node, 'arrange', [stacked[at] as string], name, writes[at]) : [],
    ),
  ];
}

/** The body, and how many of its inputs are state. */
function bodyOf({ inputs, outputs }: Node, attributes: Attributes): [Graph, number] {
  const body = attributes.get('body', 'graph');
  const scanned = attributes.int('num_scan_inputs');
  if (!body) throw badFile('the attribute "body" is missing');
  if (inputs.includes('')) throw badFile('it leaves out an input');
  if (scanned < 1 || scanned > inputs.length) {
    throw badFile(`num_scan_inputs must be from 1 to ${inputs.length}, but is ${scanned}`);
  }
  const stateCount = inputs.length - scanned;
  const least = Math.max(stateCount, outputs.length);
  if (body.inputs.length === inputs.length && body.outputs.length >= least) {
    return [body, stateCount];
  }
  throw badFile(
    `its body must have ${inputs.length} inputs and ${least} outputs, but has ${body.inputs.length} and ${body.outputs.length}`,
  );
}

/** The axis and the direction of each scanned input or output. */
function waysOf(
  attributes: Attributes,
  side: 'input' | 'output',
  count: number,
): Record<'axis' | 'reverse', number[]>[] {
  const list = (name: string): readonly number[] => {
    const given = attributes.ints(name, new Array(count).fill(0));
    if (given.length === count) return given;
    throw badFile(`${name} must have ${count} entries, but has ${given.length}`);
  };
  const directions = list(`scan_${side}_directions`);
  return list(`scan_${side}_axes`).map((axis, at) => ({
    axis: [axis],
    reverse: directions.slice(at, at + 1),
  }));
}
