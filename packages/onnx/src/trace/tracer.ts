import { type Kernels, TensorportError } from '@tensorport/core';
import { isTurnOver, type Steps } from '@tensorport/core/backend';
import { badFile, quote, within } from '@tensorport/graph';
import { constant, describe, is, madeBy, type Value } from '@tensorport/graph/ir';
import { ValueNeeded } from '../ops/arguments.js';
import { Attributes } from '../ops/attributes.js';
import type { Call, Deferral, Operator, Outcome, Repetition } from '../ops/operator.js';
import { operatorOf } from '../ops/table.js';
import { describeNode, type Graph, identity, type Node, type Weight } from '../read/graph.js';

/**
 * Where tracing had to stop, with the nodes that remain. The first needs `name` read, or is the
 * executor's to run, or would make the program too long.
 */
export type Halt = { readonly nodes: readonly Node[] } & (
  | { readonly name?: string }
  | { readonly loop: Repetition }
  | { readonly deferred: Deferral }
);

/** Lowers nodes one after another, and keeps the value of each name. */
export class Tracer {
  kernels: Kernels = {};
  #working = 0;

  constructor(
    readonly weights: ReadonlyMap<string, Weight>,
    readonly values: Map<string, Value>,
  ) {}

  valueOf(name: string): Value {
    const known = this.values.get(name);
    if (known) return known;
    const value = constant(this.weights.get(name) as Weight);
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
        const outcome = lower(node, inputs, this.kernels);
        if (isResult(outcome)) this.#define(node, 'dtype' in outcome ? [outcome] : outcome);
        else if ('parts' in outcome) pending.push(...outcome.parts(node).reverse());
        else if ('branch' in outcome) {
          for (const inner of inPlaceOf(node, outcome.branch).reverse()) pending.push(inner);
        } else return { nodes: [node, ...pending.reverse()], ...outcome };
      } catch (error) {
        const name = error instanceof ValueNeeded && node.inputs[inputs.indexOf(error.value)];
        if (name) return { nodes: [node, ...pending.reverse()], name };
        throw blame(node, inputs, error);
      }
      if (isTurnOver()) yield;
    }
    return undefined;
  }

  #define(node: Node, results: readonly Value[]): void {
    if (results.some((x) => !x.isFixed && x.operands.length > 0)) this.#working++;
    node.outputs.forEach((name, position) => {
      if (name === '') return;
      const result = results[position];
      if (!result) throw badFile(`it has no output ${position} to give ${quote(name)}`);
      this.values.set(name, result);
    });
  }
}

/** The nodes that compute the outputs of `node` by way of `branch`. */
function inPlaceOf(node: Node, { nodes, outputs }: Graph): Node[] {
  return nodes.concat(outputs.map(({ name }, at) => identity(name, node.outputs[at] as string)));
}

type Result = Value | readonly Value[];

function isResult(outcome: Outcome): outcome is Result {
  return 'dtype' in outcome || Array.isArray(outcome);
}

function lower(node: Node, inputs: readonly (Value | undefined)[], kernels: Kernels): Outcome {
  const call = new NodeCall(node, inputs, kernels);
  const operator = operatorOf(node) as Operator;
  if (!operator.takesContainers && inputs.some((input) => is(input, 'container'))) {
    throw badFile('it needs a tensor where it has a sequence or an optional');
  }
  const outcome = madeBy(call.origin, () => operator.lower(call));
  call.attributes.checkAllRead();
  return outcome;
}

/** A class, since V8 is slow to make an object literal that has a getter. */
class NodeCall implements Call {
  readonly attributes: Attributes;
  readonly textInputs: readonly boolean[];
  readonly opset: number;
  readonly outputCount: number;
  readonly origin: NodeOrigin;

  constructor(
    node: Node,
    readonly inputs: Call['inputs'],
    readonly kernels: Kernels,
  ) {
    this.attributes = new Attributes(node.attributes);
    this.textInputs = node.textInputs ?? [];
    this.opset = node.opset;
    this.outputCount = node.outputs.length;
    this.origin = new NodeOrigin(node);
  }

  get label(): string {
    return this.origin.label;
  }
}

/** Values outlive the call that made them, and keep only this of it. */
class NodeOrigin {
  readonly #node: Node;
  #label: string | undefined;

  constructor(node: Node) {
    this.#node = node;
  }

  get label(): string {
    this.#label ??= describeNode(this.#node);
    return this.#label;
  }
}

function blame(node: Node, inputs: readonly (Value | undefined)[], error: unknown): unknown {
  const label = describeNode(node);
  // A check names its node itself, because it may also fail long after tracing.
  if (error instanceof TensorportError && error.detail.startsWith(label)) return error;
  const types = inputs.flatMap((input) => (input ? [describe(input)] : [])).slice(0, 8);
  return within(types.length > 0 ? `${label}, on ${types.join(', ')}` : label, error);
}
