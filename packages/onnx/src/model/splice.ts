// Nodes that take the place of one with a subgraph, so that the tracer sees straight code.

import { invalid, tooMuch } from '../errors.js';
import { itemsOf, sequence } from '../ir/container.js';
import { literal } from '../ir/literal.js';
import { axesFrom, is, type Value } from '../ir/value.js';
import { numberIn } from '../ops/arguments.js';
import type { Repetition } from '../ops/operator.js';
import { copyGraph } from '../read/copy.js';
import {
  type Graph,
  identity,
  type Node,
  type Port,
  standardNode,
  subgraphsOf,
} from '../read/graph.js';

const MAX_UNROLLED = 4096;

/** The tracer's values. A splice adds the constants that its nodes read. */
type Values = Map<string, Value>;

/** The nodes that compute the outputs of `node` by way of `branch`. */
export function spliceBranch(node: Node, { nodes, outputs }: Graph): Node[] {
  return [...nodes, ...outputs.map(({ name }, at) => identity(name, node.outputs[at] as string))];
}

/** A copy of `body` for each item of the sequences among the inputs of `node`. */
export function spliceMap(node: Node, body: Graph, values: Values): Node[] {
  const inputs = node.inputs.map((name) => values.get(name) as Value);
  const { length } = itemsOf(inputs[0] as Value);
  if (inputs.some((x) => is(x, 'container') && itemsOf(x).length !== length)) {
    throw invalid('the sequences must be equally long');
  }
  const copies = axesFrom(0, length).map((item) => {
    const copy = copyFor(body, item);
    for (const [at, input] of inputs.entries()) {
      const value = is(input, 'container') ? (input.operands[item] as Value) : input;
      values.set((copy.inputs[at] as Port).name, value);
    }
    return copy;
  });
  const results = node.outputs.flatMap((name, at) => {
    const items = copies.map(({ outputs }) => (outputs[at] as Port).name);
    if (length > 0) return standardNode('SequenceConstruct', items, [name]);
    values.set(name, sequence(body.outputs[at]?.dtype ?? 'float32', []));
    return [];
  });
  return [...copies.flatMap(({ nodes }) => nodes), ...results];
}

/**
 * A loop's next iteration and then the rest of it, or else its results. It is for loops that use
 * sequences or optionals, which only the tracer can hold.
 */
export function spliceIteration(node: Node, loop: Repetition, values: Values): Node[] {
  const { body, limit, condition, carried } = loop;
  const { iteration, rows } = node.unrolled ?? { iteration: 0, rows: [] };
  const goesOn = (!limit || iteration < numberIn(limit)) && (!condition || numberIn(condition));
  if (!goesOn) return resultsOf(node, loop, rows, values);
  if (iteration >= MAX_UNROLLED) {
    throw tooMuch(`a loop that uses a sequence can have ${MAX_UNROLLED} iterations`);
  }
  const copy = copyFor(body, iteration);
  const [counter, going] = body.inputs as [Port, Port];
  const given = [one(counter, 'int64', iteration), one(going, 'bool', 1), ...carried];
  for (const [at, { name }] of copy.inputs.entries()) values.set(name, given[at] as Value);
  const results = copy.outputs.map(({ name }) => name);
  const inputs = [node.inputs[0] ?? '', ...results.slice(0, 1 + carried.length)];
  const row = results.slice(1 + carried.length);
  const unrolled = { iteration: iteration + 1, rows: row.length > 0 ? [...rows, row] : [] };
  return [...copy.nodes, { ...node, inputs, captures: [...node.captures, ...row], unrolled }];
}

function resultsOf(
  node: Node,
  { body, carried }: Repetition,
  rows: readonly (readonly string[])[],
  values: Values,
): Node[] {
  return node.outputs.flatMap((name, at) => {
    if (name === '') return [];
    if (at < carried.length) return identity(node.inputs[2 + at] as string, name);
    if (rows.length === 0) {
      values.set(name, noRows(body.outputs[1 + at] as Port));
      return [];
    }
    const [column, list] = [rows.map((row) => row[at - carried.length] as string), `${name}[]`];
    return [
      standardNode('SequenceConstruct', column, [list]),
      standardNode('ConcatFromSequence', [list], [name], { axis: [0], new_axis: [1] }),
    ];
  });
}

function noRows({ dtype = 'float32', shape = [] }: Port): Value {
  return literal(dtype, [0, ...shape.map((size) => (typeof size === 'number' ? size : 0))], []);
}

function one({ shape }: Port, dtype: Value['dtype'], number: number): Value {
  return literal(dtype, shape?.length ? [1] : [], [number]);
}

/** What the body defines gets a name for this turn, while what it reads from outside keeps its own. */
function copyFor(body: Graph, turn: number): Graph {
  const own = new Set(namesWithin(body));
  return copyGraph(body, { rename: (name) => (own.has(name) ? `${name}@${turn}` : name) });
}

function namesWithin({ inputs, nodes }: Graph): string[] {
  const defined = nodes.flatMap((node) => [
    ...node.outputs,
    ...subgraphsOf(node).flatMap(namesWithin),
  ]);
  return [...inputs.map(({ name }) => name), ...defined];
}
