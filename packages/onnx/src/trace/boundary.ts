import type { Steps } from '@tensorport/core/backend';
import { isNumber } from '@tensorport/graph/dims';
import { is, literal, type Value } from '@tensorport/graph/ir';
import type { Parameter, Traced, TracedLoop } from '@tensorport/graph/trace';
import type { Repetition } from '../ops/operator.js';
import { describeNode, type Node, type Port, standardNode } from '../read/graph.js';
import { readsOfAll } from '../read/order.js';
import type { Start } from './route.js';
import type { Halt } from './tracer.js';

const BUILDERS = { sequence: 'SequenceConstruct', optional: 'Optional' } as const;

/** What a stage leaves behind. */
interface Ending extends Pick<Traced, 'results' | 'derived'> {
  readonly loop?: LoopPlan;
  readonly next: Start;
}

type LoopPlan = Omit<TracedLoop, 'body'> & { readonly body: Start };

/** Ends a stage at `halt`, and hands on every value that is still to be used. */
export function* cut(
  values: ReadonlyMap<string, Value>,
  halt: Halt,
  outputs: readonly Port[],
): Steps<Ending> {
  const boundary = new Boundary(values);
  const { results, derived } = boundary;
  const wanted = outputs.map(({ name }) => name);
  if (!('loop' in halt)) {
    const next = yield* boundary.enter(halt.nodes, wanted, halt.name);
    return { results, derived, next };
  }
  const [node, ...rest] = halt.nodes as [Node, ...Node[]];
  const loop = { ...(yield* planLoop(node, halt.loop, boundary)), isSteady: halt.isSteady };
  const next = withOpen(yield* boundary.enter(rest, wanted), node.outputs.filter(Boolean));
  return { results, derived, loop, next };
}

/** The body's inputs lend their names to the values that the loop starts from. */
function* planLoop(
  node: Node,
  repetition: Repetition,
  boundary: Boundary,
): Steps<Omit<LoopPlan, 'isSteady'>> {
  const { body, limit, condition, carried } = repetition;
  const [counter, going, ...state] = body.inputs as [Port, Port, ...Port[]];
  if (limit) boundary.send(counter.name, limit);
  if (condition) boundary.send(going.name, condition);
  for (const [at, { name }] of state.entries()) boundary.results.set(name, carried[at] as Value);

  const captured = yield* boundary.enter(body.nodes, []);
  const isTrue = literal('bool', going.shape?.length ? [1] : [], [1]);
  const fixed = new Map(captured.fixed).set(going.name, isTrue);
  const inputs = state.map(({ name }) => name);
  return {
    label: describeNode(node),
    counter,
    limit: limit && counter.name,
    condition: condition && going.name,
    carried: inputs,
    captures: captured.parameters.map(({ name }) => name),
    body: withOpen({ ...captured, fixed }, [counter.name, ...inputs]),
    bodyOutputs: body.outputs,
    outputs: node.outputs,
  };
}

/** The entry with more parameters, of which nothing is known until they are there. */
function withOpen(entry: Start, names: readonly string[]): Start {
  return { ...entry, parameters: [...entry.parameters, ...names.map((name) => ({ name }))] };
}

/** Collects what a stage must put in the frame for those after it. */
class Boundary {
  readonly results = new Map<string, Value>();
  readonly derived = new Map<string, Value<'literal'>>();
  readonly #values: ReadonlyMap<string, Value>;

  constructor(values: ReadonlyMap<string, Value>) {
    this.#values = values;
  }

  /** The entry of a stage that runs `nodes` to give `outputs`, and knows the elements of `read`. */
  *enter(nodes: readonly Node[], outputs: readonly string[], read?: string): Steps<Start> {
    const live = yield* readsOfAll(nodes, outputs);
    const fixed = new Map<string, Value>();
    const parameters: Parameter[] = [];
    const builders: Node[] = [];
    const handOn = (name: string, value: Value): void => {
      if (name === read) parameters.push({ ...this.send(name, value), elements: 'read' });
      else if (value.isFixed) fixed.set(name, value);
      else if (!is(value, 'container')) parameters.push(this.send(name, value));
      else {
        // The frame holds tensors alone, so the next stage puts a container together again.
        const items = value.operands.map((_, at) => `${name}[${at}]`);
        for (const [at, item] of value.operands.entries()) handOn(items[at] as string, item);
        builders.push(standardNode(BUILDERS[value.operation.form], items, [name]));
      }
    };
    for (const [name, value] of this.#values) if (live.has(name)) handOn(name, value);
    return { nodes: [...builders, ...nodes], parameters, fixed };
  }

  /** Has the stage put `value` in the frame, and describes it for a later one. */
  send(name: string, value: Value): Parameter {
    const shape = value.shape.map((size) => (isNumber(size) ? size : undefined));
    if (!is(value, 'literal')) {
      this.results.set(name, value);
      return { name, shape };
    }
    this.derived.set(name, value);
    const elements = value.operation.elements.map((x) => (typeof x === 'object' ? undefined : x));
    return { name, shape, elements };
  }
}
