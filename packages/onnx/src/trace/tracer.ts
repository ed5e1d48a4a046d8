import { TensorportError } from '@tensorport/core';
import type { Steps } from '@tensorport/core/backend';
import { badFile, quote, tooMuch, within } from '@tensorport/graph';
import { constant, describe, is, type Value } from '@tensorport/graph/ir';
import { ValueNeeded } from '../ops/arguments.js';
import { Attributes } from '../ops/attributes.js';
import type { Operator, Outcome, Repetition } from '../ops/operator.js';
import { operatorOf } from '../ops/table.js';
import { describeNode, type Node, readsOf, type Weight } from '../read/graph.js';
import { checkIteration, type Site, spliceBranch, spliceIteration, spliceMap } from './splice.js';
import { eachSureIteration, LoopAnalysis } from './trip-count.js';

/** Each loop has a limit of its own, but nested ones multiply. */
const MAX_SPLICED = 250_000;

/**
 * Where tracing had to stop, with the nodes that remain. The first needs `name` read, or is a loop, or
 * would make the program too long.
 */
export type Halt = { readonly nodes: readonly Node[] } & (
  | { readonly name?: string }
  | { readonly loop: Repetition; readonly isSteady: boolean }
);

/** Lowers nodes one after another, and keeps the value of each name. */
export class Tracer implements Site {
  #working = 0;

  constructor(
    readonly weights: ReadonlyMap<string, Weight>,
    readonly values: Map<string, Value>,
    /** How many nodes have taken the place of others, here and in the stages before. */
    public spliced = 0,
  ) {}

  valueOf(name: string): Value {
    const value = this.values.get(name) ?? constant(this.weights.get(name) as Weight);
    this.values.set(name, value);
    return value;
  }

  /** Traces `nodes` to the end, to a halt, or until `most` of them have left work for a run. */
  *run(nodes: readonly Node[], most = Infinity): Steps<Halt | undefined> {
    const pending = nodes.toReversed();
    for (let node = pending.pop(); node; node = pending.pop()) {
      if (this.#working >= most) return { nodes: [node, ...pending.reverse()] };
      const inputs = node.inputs.map((name) => (name === '' ? undefined : this.valueOf(name)));
      try {
        const outcome = lower(node, inputs);
        if (isResult(outcome)) this.#define(node, 'dtype' in outcome ? [outcome] : outcome);
        else if ('loop' in outcome && !this.#unrolls(node)) {
          const steady = yield* new LoopAnalysis(this).isSteady(outcome.loop.body);
          return { nodes: [node, ...pending.reverse()], ...outcome, isSteady: steady };
        } else this.#insert(yield* this.#splice(node, outcome), pending);
      } catch (error) {
        const name = error instanceof ValueNeeded && node.inputs[inputs.indexOf(error.value)];
        if (name) return { nodes: [node, ...pending.reverse()], name };
        throw blame(node, inputs, error);
      }
      yield;
    }
    return undefined;
  }

  checkRoomFor(count: number): void {
    if (this.spliced + count <= MAX_SPLICED) return;
    throw tooMuch(`branches and unrolled loops can expand to ${MAX_SPLICED} nodes`);
  }

  *foresee(node: Node, loop: Repetition): Steps {
    const read = node.captures.map((name) => [name, this.valueOf(name)] as const);
    const size = yield* new LoopAnalysis(this).leastSize(
      loop.body,
      loop.carried.map((x) => is(x, 'container')),
    );
    yield* eachSureIteration(loop, new Tracer(this.weights, new Map(read)), (iteration) => {
      checkIteration(iteration);
      this.checkRoomFor((iteration + 1) * size);
    });
  }

  #unrolls(loop: Node): boolean {
    if (loop.unrolled) return true;
    return readsOf(loop).some((name) => is(this.values.get(name), 'container'));
  }

  /** The nodes that take the place of `node`. */
  *#splice(node: Node, outcome: Exclude<Outcome, Result>): Steps<Node[]> {
    if ('branch' in outcome) return spliceBranch(node, outcome.branch);
    if ('each' in outcome) return yield* spliceMap(node, outcome.each, this);
    return yield* spliceIteration(node, outcome.loop, this);
  }

  #insert(spliced: Node[], pending: Node[]): void {
    this.checkRoomFor(spliced.length);
    this.spliced += spliced.length;
    for (const node of spliced.reverse()) pending.push(node);
  }

  #define(node: Node, results: readonly Value[]): void {
    if (results.some((x) => !x.isFixed && x.operands.length > 0)) this.#working++;
    for (const [position, name] of node.outputs.entries()) {
      if (name === '') continue;
      const result = results[position];
      if (!result) throw badFile(`it has no output ${position} to give ${quote(name)}`);
      this.values.set(name, result);
    }
  }
}

type Result = Value | readonly Value[];

function isResult(outcome: Outcome): outcome is Result {
  return 'dtype' in outcome || Array.isArray(outcome);
}

function lower(node: Node, inputs: readonly (Value | undefined)[]): Outcome {
  const attributes = new Attributes(node.attributes);
  const operator = operatorOf(node) as Operator;
  if (!operator.takesContainers && inputs.some((input) => is(input, 'container'))) {
    throw badFile('it needs a tensor where it has a sequence or an optional');
  }
  const outcome = operator.lower({
    inputs,
    attributes,
    opset: node.opset,
    outputCount: node.outputs.length,
    get label() {
      return describeNode(node);
    },
  });
  attributes.checkAllRead();
  return outcome;
}

function blame(node: Node, inputs: readonly (Value | undefined)[], error: unknown): unknown {
  const label = describeNode(node);
  // A check names its node itself, because it may also fail long after tracing.
  if (error instanceof TensorportError && error.detail.startsWith(label)) return error;
  const types = inputs.flatMap((input) => (input ? [describe(input)] : [])).slice(0, 8);
  return within(types.length > 0 ? `${label}, on ${types.join(', ')}` : label, error);
}
