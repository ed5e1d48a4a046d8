import { TensorportError } from '@tensorport/core';
import type { Steps } from '@tensorport/core/backend';
import { badFile, quote, tooMuch, within } from '../errors.js';
import { constant } from '../ir/literal.js';
import { describe, is, type Value } from '../ir/value.js';
import { ValueNeeded } from '../ops/arguments.js';
import { Attributes } from '../ops/attributes.js';
import type { Operator, Outcome, Repetition } from '../ops/operator.js';
import { operatorOf } from '../ops/table.js';
import { describeNode, type Node, readsOf, type Weight } from '../read/graph.js';
import { spliceBranch, spliceIteration, spliceMap } from './splice.js';

/** Each loop has a limit of its own, but nested ones multiply. */
const MAX_SPLICED = 250_000;

/**
 * Where tracing had to stop, with the nodes that remain. The first needs `name` read, or is a loop, or
 * would make the program too long.
 */
export type Halt = { readonly nodes: readonly Node[] } & (
  | { readonly name?: string }
  | { readonly loop: Repetition }
);

/** Lowers nodes one after another, and keeps the value of each name. */
export class Tracer {
  readonly #weights: ReadonlyMap<string, Weight>;
  #working = 0;

  constructor(
    weights: ReadonlyMap<string, Weight>,
    readonly values: Map<string, Value>,
    /** How many nodes have taken the place of others, here and in the stages before. */
    public spliced = 0,
  ) {
    this.#weights = weights;
  }

  valueOf(name: string): Value {
    const value = this.values.get(name) ?? constant(this.#weights.get(name) as Weight);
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
        const spliced = this.#splice(node, outcome);
        if (spliced) this.#insert(spliced, pending);
        else if ('loop' in outcome) return { nodes: [node, ...pending.reverse()], ...outcome };
        else this.#define(node, [outcome as Value | Value[]].flat());
      } catch (error) {
        const name = error instanceof ValueNeeded && node.inputs[inputs.indexOf(error.value)];
        if (name) return { nodes: [node, ...pending.reverse()], name };
        throw blame(node, inputs, error);
      }
      yield;
    }
    return undefined;
  }

  /** The nodes that take the place of `node`, if any do. */
  #splice(node: Node, outcome: Outcome): Node[] | undefined {
    const { values } = this;
    if ('branch' in outcome) return spliceBranch(node, outcome.branch);
    if ('each' in outcome) return spliceMap(node, outcome.each, values);
    const isUnrolled =
      'loop' in outcome &&
      (node.unrolled || readsOf(node).some((name) => is(values.get(name), 'container')));
    return isUnrolled ? spliceIteration(node, outcome.loop, values) : undefined;
  }

  #insert(spliced: Node[], pending: Node[]): void {
    this.spliced += spliced.length;
    if (this.spliced > MAX_SPLICED) {
      throw tooMuch(`branches and unrolled loops can expand to ${MAX_SPLICED} nodes`);
    }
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
    label: describeNode(node),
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
