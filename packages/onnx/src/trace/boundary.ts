// What a stage leaves in the frame: for the stages after it, for the executor, or as the outputs.

import { isTurnOver, type Steps } from '@tensorport/core/backend';
import { badFile, quote } from '@tensorport/graph';
import { isNumber } from '@tensorport/graph/dims';
import {
  contentOf,
  describe,
  is,
  itemsOf,
  literal,
  operand,
  type Value,
} from '@tensorport/graph/ir';
import type { FrameStep, Parameter, Traced, TracedLoop } from '@tensorport/graph/trace';
import { Definitions } from '../ops/definitions.js';
import type { Deferral, Repetition } from '../ops/operator.js';
import { describeNode, type Graph, type Node, type Port } from '../read/graph.js';
import { readsOfAll } from '../read/order.js';
import type { Route, Start } from './route.js';
import type { Halt, Tracer } from './tracer.js';

type Leavings = Pick<Traced, 'results' | 'derived' | 'frameSteps'>;
type LoopPlan = Omit<TracedLoop, 'body'> & { readonly body: Start };

/** Ends a stage at `halt`, and hands on every value that is still to be used. */
export function* cut(
  tracer: Tracer,
  halt: Halt,
  outputs: readonly Port[],
): Steps<Leavings & { readonly loop?: LoopPlan; readonly next: Start }> {
  const boundary = new Boundary(tracer.values);
  const wanted = outputs.map(({ name }) => name);
  if (!('loop' in halt || 'deferred' in halt)) {
    const next = yield* boundary.enter(halt.nodes, wanted, halt.name);
    return { ...boundary.leavings, next };
  }
  const [node, ...rest] = halt.nodes as [Node, ...Node[]];
  const after = yield* boundary.enter(rest, wanted);
  if ('deferred' in halt) {
    const next = withMore(after, boundary.defer(node, halt.deferred));
    return { ...boundary.leavings, next };
  }
  const loop = yield* planLoop(node, halt.loop, boundary, tracer);
  return { ...boundary.leavings, loop, next: withMore(after, open(node.outputs.filter(Boolean))) };
}

/** Ends the last stage of a route. */
export function finish(tracer: Tracer, { outputs, carriedCount }: Route): Traced {
  const boundary = new Boundary(tracer.values);
  for (const [at, { name, dtype, form }] of outputs.entries()) {
    const value = tracer.valueOf(name);
    if (!is(value, 'container')) {
      if (dtype !== undefined && dtype !== value.dtype) {
        throw badFile(
          `the output ${quote(name)} is declared ${dtype}, but comes to ${describe(value)}`,
        );
      }
      if (form?.isSequence && !form.keys && carriedCount === undefined) {
        throw badFile(`the output ${quote(name)} is declared a sequence, but is none`);
      }
    } else if (
      carriedCount === undefined
        ? !form?.isSequence && !form?.isOptional
        : at === 0 || at > carriedCount
    ) {
      throw badFile(`the output ${quote(name)} cannot be a sequence or an optional`);
    }
    // A body's condition needs no program and no read where the tracer knows it.
    if (at === 0 && carriedCount !== undefined) boundary.send(name, value);
    else boundary.store(name, value);
  }
  return { ...boundary.leavings, next: undefined };
}

/** The body's inputs lend their names to the values that the loop starts from. */
function* planLoop(
  node: Node,
  { body, limit, condition, carried }: Repetition,
  boundary: Boundary,
  { weights }: Tracer,
): Steps<LoopPlan> {
  const [counter, going, ...state] = body.inputs as [Port, Port, ...Port[]];
  if (limit) boundary.send(counter.name, limit);
  if (condition) boundary.send(going.name, condition);
  for (const [at, { name }] of state.entries()) boundary.store(name, carried[at] as Value);

  const captured = yield* boundary.enter(body.nodes, []);
  const isTrue = literal('bool', going.shape?.length ? [1] : [], [1]);
  const fixed = new Map(captured.fixed).set(going.name, isTrue);
  const inputs = state.map(({ name }) => name);
  return {
    label: describeNode(node),
    counter,
    limit: limit && counter.name,
    condition: condition && going.name,
    isSteady: yield* alwaysGoesOn(body, new Definitions(weights)),
    carried: inputs,
    captures: captured.parameters.map(({ name }) => name),
    body: withMore({ ...captured, fixed }, open([counter.name, ...inputs])),
    bodyOutputs: body.outputs,
    outputs: node.outputs,
  };
}

function* alwaysGoesOn(body: Graph, definitions: Definitions): Steps<boolean> {
  for (const node of body.nodes) {
    definitions.add(node);
    if (isTurnOver()) yield;
  }
  const goesOn = definitions.original(body.outputs[0]?.name);
  return goesOn === body.inputs[1]?.name || definitions.numberOf(goesOn) === 1;
}

function withMore(entry: Start, parameters: readonly Parameter[]): Start {
  return { ...entry, parameters: [...entry.parameters, ...parameters] };
}

/** Parameters of which nothing is known until they are there. */
function open(names: readonly string[]): Parameter[] {
  return names.map((name) => ({ name }));
}

/** Collects what a stage must put in the frame. */
class Boundary {
  readonly #values: ReadonlyMap<string, Value>;
  readonly #results = new Map<string, Value>();
  readonly #derived = new Map<string, Value<'literal'>>();
  /** By their first outputs. */
  readonly #steps = new Map<string, FrameStep>();
  #temporaries = 0;

  constructor(values: ReadonlyMap<string, Value>) {
    this.#values = values;
  }

  get leavings(): Leavings {
    return {
      results: this.#results,
      derived: this.#derived,
      frameSteps: [...this.#steps.values()],
    };
  }

  /** The entry of a stage that runs `nodes` to give `outputs`, and knows the elements of `read`. */
  *enter(nodes: readonly Node[], outputs: readonly string[], read?: string): Steps<Start> {
    const live = yield* readsOfAll(nodes, outputs);
    const fixed = new Map<string, Value>();
    const parameters: Parameter[] = [];
    for (const [name, value] of this.#values) {
      if (!live.has(name)) continue;
      if (name === read) parameters.push({ ...this.send(name, value), elements: 'read' });
      else if (value.isFixed) fixed.set(name, value);
      else parameters.push(this.send(name, value));
    }
    return { nodes, parameters, fixed };
  }

  /** Has the stage put `value` in the frame, as numbers if it can, and describes it for a later one. */
  send(name: string, value: Value): Parameter {
    const { dtype } = value;
    const shape = value.shape.map((size) => (isNumber(size) ? size : undefined));
    if (!is(value, 'literal')) {
      this.store(name, value);
      return is(value, 'container') ? { name } : { name, dtype, shape };
    }
    this.#derived.set(name, value);
    const elements = value.operation.elements.map((x) => (typeof x === 'object' ? undefined : x));
    return { name, dtype, shape, elements };
  }

  /** Has the stage put `given` in the frame, with a tensor for it or for each of its items. */
  store(name: string, given: Value): void {
    if (this.#steps.has(name)) return;
    const value = contentOf(given);
    const step = { label: quote(name), outputs: [name] };
    if (!value)
      this.#steps.set(name, { ...step, operation: { kind: 'emptyOptional' }, inputs: [] });
    else if (!is(value, 'container')) this.#results.set(name, value);
    else if (!itemsOf(value)) this.#results.set(name, operand(value));
    else {
      const inputs = value.operands.map((item) => this.#temporary(item));
      this.#steps.set(name, {
        ...step,
        operation: { kind: 'construct', dtype: value.dtype },
        inputs,
      });
    }
  }

  /** Has the executor give the outputs of `node`, and describes those for the next stage. */
  defer(node: Node, { operation, operands, numbers }: Deferral): Parameter[] {
    const { outputs } = node;
    const [name = ''] = outputs;
    if (operation.kind !== 'host' && outputs.slice(1).some(Boolean))
      throw badFile(`${describeNode(node)} has only one output`);
    const inputs = operands.map((value) => this.#temporary(value));
    if (numbers) inputs.push(this.send(this.#freshName(), numbers).name);
    this.#steps.set(name, { label: describeNode(node), operation, inputs, outputs });
    if (operation.kind === 'length') return [{ name, shape: [], elements: [undefined] }];
    return open(outputs.filter(Boolean));
  }

  /** Stores a value for one step, which takes it from the frame. */
  #temporary(value: Value): string {
    const name = this.#freshName();
    this.store(name, value);
    return name;
  }

  /** No name in a file decodes to a lone surrogate. */
  #freshName(): string {
    return `\ud800${this.#temporaries++}`;
  }
}
