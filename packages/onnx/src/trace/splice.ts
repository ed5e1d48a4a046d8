// Nodes that take the place of one with a subgraph, so that the tracer sees straight code.

import type { Steps } from '@tensorport/core/backend';
import { invalid, tooMuch } from '@tensorport/graph';
import { is, itemsOf, literal, sequence, type Value } from '@tensorport/graph/ir';
import { numberIn } from '../ops/arguments.js';
import type { Repetition } from '../ops/operator.js';
import { copyNode } from '../read/copy.js';
import {
  type Graph,
  identity,
  type Node,
  type Port,
  standardNode,
  type Weight,
} from '../read/graph.js';

const MAX_UNROLLED = 4096;

/** What a splice needs of the tracer. */
export interface Site {
  readonly weights: ReadonlyMap<string, Weight>;
  /** A splice adds the constants that its nodes read. */
  readonly values: Map<string, Value>;
  /** Throws unless this many more nodes may be spliced in. */
  checkRoomFor(count: number): void;
  /** Throws if a loop that begins is sure to pass a limit. */
  foresee(node: Node, loop: Repetition): Steps;
}

/** The nodes that compute the outputs of `node` by way of `branch`. */
export function spliceBranch(node: Node, { nodes, outputs }: Graph): Node[] {
  return nodes.concat(outputs.map(({ name }, at) => identity(name, node.outputs[at] as string)));
}

/** A copy of `body` for each item of the sequences among the inputs of `node`. */
export function* spliceMap(node: Node, body: Graph, site: Site): Steps<Node[]> {
  const { values } = site;
  const inputs = node.inputs.map((name) => values.get(name) as Value);
  const { length } = itemsOf(inputs[0] as Value);
  if (inputs.some((x) => is(x, 'container') && itemsOf(x).length !== length)) {
    throw invalid('the sequences must be equally long');
  }
  site.checkRoomFor(length * body.nodes.length);
  const copies: Copy[] = [];
  for (let item = 0; item < length; item++) {
    const copy = yield* copyFor(node, body, item, site);
    for (const [at, input] of inputs.entries()) {
      const value = is(input, 'container') ? (input.operands[item] as Value) : input;
      values.set(copy.inputs[at] as string, value);
    }
    copies.push(copy);
  }
  const results = node.outputs.flatMap((name, at) => {
    const items = copies.map(({ outputs }) => outputs[at] as string);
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
export function* spliceIteration(node: Node, loop: Repetition, site: Site): Steps<Node[]> {
  const { values } = site;
  const { body, limit, condition, carried } = loop;
  const { iteration, rows } = node.unrolled ?? { iteration: 0, rows: [] };
  const goesOn = (!limit || iteration < numberIn(limit)) && (!condition || numberIn(condition));
  if (!goesOn) return resultsOf(node, loop, rows, values);
  if (iteration === 0) yield* site.foresee(node, loop);
  checkIteration(iteration);
  const copy = yield* copyFor(node, body, iteration, site);
  const given = inputsFor(body, iteration, carried);
  for (const [at, name] of copy.inputs.entries()) values.set(name, given[at] as Value);
  const results = copy.outputs;
  const inputs = [node.inputs[0] ?? '', ...results.slice(0, 1 + carried.length)];
  const row = results.slice(1 + carried.length);
  const unrolled = { iteration: iteration + 1, rows: row.length > 0 ? [...rows, row] : [] };
  return copy.nodes.concat({ ...node, inputs, unrolled });
}

export function checkIteration(iteration: number): void {
  if (iteration < MAX_UNROLLED) return;
  throw tooMuch(`a loop that uses a sequence can have ${MAX_UNROLLED} iterations`);
}

/** What a loop's body takes in an iteration. */
export function inputsFor<T>(
  { inputs }: Graph,
  iteration: number,
  carried: readonly T[],
): (Value | T)[] {
  const [counter, going] = inputs as [Port, Port];
  return [one(counter, 'int64', iteration), one(going, 'bool', 1), ...carried];
}

function resultsOf(
  node: Node,
  { body, carried }: Repetition,
  rows: readonly (readonly string[])[],
  values: Site['values'],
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

/** One turn of a body, with the names of its inputs and outputs. */
interface Copy {
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  readonly nodes: readonly Node[];
}

/** What the body defines gets a name for this turn, while what it reads from outside keeps its own. */
function* copyFor(owner: Node, body: Graph, turn: number, { weights }: Site): Steps<Copy> {
  const outer = new Set(owner.captures);
  const suffix = `@${turn}`;
  const rename = (name: string): string =>
    outer.has(name) || weights.has(name) ? name : name + suffix;
  const nodes: Node[] = [];
  for (const node of body.nodes) {
    nodes.push(copyNode(node, { rename }));
    yield;
  }
  const namesOf = (ports: readonly Port[]): string[] => ports.map(({ name }) => rename(name));
  return { inputs: namesOf(body.inputs), outputs: namesOf(body.outputs), nodes };
}
