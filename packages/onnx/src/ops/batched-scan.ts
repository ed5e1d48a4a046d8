// Scan of operator set 8, whose inputs start with a batch. It is a loop over the batch, around a
// later Scan of one entry.

import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import { narrow, sizeOf, withZeros } from '@tensorport/graph/ir';
import type { Graph, Node, Port } from '../read/graph.js';
import type { Names } from '../read/scopes.js';
import { sizeIn } from './arguments.js';
import { countedLoop } from './counted-loop.js';
import { operator, partOf } from './operator.js';

/** The rows of a sequence that count. */
export const prefix = operator(2, ({ inputs: [x, given] }) => {
  const [length, most] = [sizeIn(given), sizeOf(x, 0)];
  if (!dims.less(length, 1) && !dims.less(most, length)) return narrow(x, 0, 0, length);
  throw invalid(`a length must be from 1 to ${dims.present(most)}, but is ${dims.present(length)}`);
});

/** Adds zeros to an entry's rows, until it has as many as the longest may. */
export const fill = operator(2, ({ inputs: [rows, most] }) =>
  withZeros(rows, 0, 0, dims.subtract(sizeIn(most), sizeOf(rows, 0))),
);

/** A Scan of operator set 8 without its first input, which is `lengths`. */
interface Batched {
  readonly node: Node;
  readonly lengths: string;
  readonly body: Graph;
  readonly stateCount: number;
  /** Splits a Scan of operator set 9. */
  splitEntry(node: Node): Node[];
}

export function splitBatched(scan: Batched, names: Names): Node[] {
  const { node, lengths, stateCount } = scan;
  if (node.outputs.length === 0) throw badFile('it has no outputs');
  const [count, most] = [names.fresh('batch'), names.fresh('length')];
  const batched = [...node.inputs, lengths].filter(Boolean);
  const scanned = node.inputs.slice(stateCount);
  return [
    partOf(node, 'length', batched, count, { axes: batched.map(() => 0) }),
    partOf(node, 'length', scanned, most, { axes: scanned.map(() => 1) }),
    countedLoop(node, names, {
      count,
      initial: [],
      outputs: node.outputs,
      reads: [...batched, most],
      body: (step) => entryOf(scan, step, most, names),
    }),
  ];
}

/** What is done for the entry of the batch at `step`. */
function entryOf(scan: Batched, step: string, most: string, names: Names): Graph {
  const { node, lengths, body, stateCount } = scan;
  const nodes: Node[] = [];
  const apply = (part: string, inputs: string[], integers = {}): string => {
    const output = names.fresh(part);
    nodes.push(partOf(node, part, inputs, output, integers));
    return output;
  };
  const rowOf = (name: string): string => apply('row', [name, step], { axis: [0] });
  const length = lengths && rowOf(lengths);
  const isCut = (at: number): boolean => length !== '' && at >= stateCount;
  const inputs = node.inputs
    .map(rowOf)
    .map((x, at) => (isCut(at) ? apply('prefix', [x, length]) : x));
  const results = node.outputs.map((name) => names.fresh(name || 'unused'));
  const attributes = new Map(
    [...node.attributes].map(([key, value]) => [
      key === 'directions' ? 'scan_input_directions' : key,
      value,
    ]),
  );
  nodes.push(...scan.splitEntry({ ...node, opset: 9, inputs, outputs: results, attributes }));
  const outputs = results.map((result, at): Port => {
    const { dtype, shape } = body.outputs[at] as Port;
    const name = isCut(at) ? apply('fill', [result, most]) : result;
    return { name, dtype, shape: at < stateCount ? shape : shape && ['?', ...shape] };
  });
  return { inputs: [], outputs, nodes, weights: new Map() };
}
