// How often a loop is sure to run, found without running it.

import type { Steps } from '@tensorport/core/backend';
import { elementsOf, is, splatOf, type Value } from '@tensorport/graph/ir';
import { numberIn } from '../ops/arguments.js';
import { Definitions } from '../ops/definitions.js';
import type { Repetition } from '../ops/operator.js';
import { type Graph, type Node, readsOf, subgraphsOf, type Weight } from '../read/graph.js';
import { inputsFor } from './splice.js';

interface Known {
  readonly weights: ReadonlyMap<string, Weight>;
  readonly values: Map<string, Value>;
}

/** A tracer that knows what a body reads from outside, and whose work is thrown away. */
interface Scout extends Known {
  run(nodes: readonly Node[]): Steps<unknown>;
}

const SEQUENCE_MAKERS = /^(SplitToSequence|Sequence(Empty|Construct|Insert|Erase|Map))$/;

/** What the nodes of a loop's body say of it, before any is traced. */
export class LoopAnalysis {
  readonly #values: Known['values'];
  readonly #definitions: Definitions;
  /** The inputs of bodies that are sequences or optionals. */
  readonly #containers = new Set<string>();

  constructor({ weights, values }: Known) {
    this.#values = values;
    this.#definitions = new Definitions(weights);
  }

  /** Whether the body always asks to go on, so that the trip count says how often it runs. */
  *isSteady(body: Graph): Steps<boolean> {
    for (const node of body.nodes) {
      this.#definitions.add(node);
      yield;
    }
    const goesOn = this.#definitions.original(body.outputs[0]?.name);
    return goesOn === body.inputs[1]?.name || this.#numberOf(goesOn) === 1;
  }

  /** The fewest nodes that an iteration expands to, given which carried values are containers. */
  *leastSize(body: Graph, containers: readonly boolean[]): Steps<number> {
    for (const [at, { name }] of body.inputs.slice(2).entries()) {
      if (containers[at]) this.#containers.add(name);
    }
    // The rest of the loop is a node too.
    return 1 + (yield* this.#sizeOf(body.nodes));
  }

  *#sizeOf(nodes: readonly Node[]): Steps<number> {
    let size = nodes.length;
    for (const node of nodes) {
      this.#definitions.add(node);
      if (node.operator === 'Loop') size += yield* this.#leastExpansion(node);
      if (node.operator === 'If') size += yield* this.#leastBranch(node);
      yield;
    }
    return size;
  }

  *#leastBranch({ inputs: [condition = ''], attributes }: Node): Steps<number> {
    const choice = this.#numberOf(condition);
    const sizes: number[] = [];
    for (const [name, { kind, value }] of attributes) {
      const isPassedOver = choice === Number(name === 'else_branch');
      if (kind === 'graph' && !isPassedOver) sizes.push(yield* this.#sizeOf(value.nodes));
    }
    return sizes.length > 0 ? Math.min(...sizes) : 0;
  }

  *#leastExpansion(loop: Node): Steps<number> {
    const [[body], [limit, condition, ...carried]] = [subgraphsOf(loop), loop.inputs];
    const count = limit ? this.#numberOf(limit) : Infinity;
    const begins = count > 0 && (!condition || this.#numberOf(condition) === 1);
    if (!body || !begins || !readsOf(loop).some(this.#isContainer)) return 0;
    const size = yield* this.leastSize(body, carried.map(this.#isContainer));
    return (yield* this.isSteady(body)) ? count * size : size;
  }

  readonly #isContainer = (name: string): boolean => {
    const original = this.#definitions.original(name);
    const operator = this.#definitions.producerOf(original)?.operator ?? '';
    const isGiven = this.#containers.has(original) || is(this.#values.get(original), 'container');
    return isGiven || SEQUENCE_MAKERS.test(operator);
  };

  #numberOf(name: string): number {
    const value = this.#values.get(this.#definitions.original(name));
    return value ? (splatOf(value) ?? NaN) : this.#definitions.numberOf(name);
  }
}

/** Visits the iterations of a loop that begins, until data decides. It traces only the condition. */
export function* eachSureIteration(
  { body, limit, carried }: Repetition,
  scout: Scout,
  visit: (iteration: number) => void,
): Steps {
  const nodes = yield* nodesBehindCondition(body);
  // A loop within would be traced once more for each loop around it.
  const isNested = nodes.some((node) => subgraphsOf(node).length > 0);
  const count = limit ? numberIn(limit) : Infinity;
  const { values } = scout;
  let state: readonly (Value | undefined)[] = carried;
  for (let iteration = 0; iteration < count; iteration++) {
    visit(iteration);
    for (const [at, value] of inputsFor(body, iteration, state).entries()) {
      if (value) values.set(body.inputs[at]?.name as string, value);
    }
    if (isNested || (yield* scout.run(nodes))) return;
    const [goesOn, ...rest] = body.outputs.map(({ name }) => values.get(name));
    if (!goesOn || elementsOf(goesOn)?.[0] !== 1) return;
    state = rest.slice(0, carried.length);
  }
}

/** The nodes of a body that its condition depends on, in this iteration or in a later one. */
function* nodesBehindCondition({ inputs, outputs, nodes }: Graph): Steps<Node[]> {
  const sources = new Map<string, readonly string[]>();
  for (const [at, { name }] of inputs.slice(2).entries()) {
    sources.set(name, [outputs[at + 1]?.name as string]);
  }
  for (const node of nodes) {
    const reads = readsOf(node);
    for (const name of node.outputs.filter(Boolean)) sources.set(name, reads);
    yield;
  }
  const wanted = new Set([outputs[0]?.name as string]);
  for (const name of wanted) {
    for (const source of sources.get(name) ?? []) if (source) wanted.add(source);
    yield;
  }
  return nodes.filter((node) => node.outputs.some((name) => wanted.has(name)));
}
