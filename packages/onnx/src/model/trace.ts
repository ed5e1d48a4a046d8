import type { DType, Kernels } from '@tensorport/core';
import { elementCount, type Steps } from '@tensorport/core/backend';
import { badFile, quote, tooMuch, unsupported } from '../errors.js';
import { present } from '../ir/dim.js';
import { Scope } from '../ir/scope.js';
import { describe, is, isFloat, operand, type Value } from '../ir/value.js';
import { ancestry } from '../ir/walk.js';
import { type Lowered, lower } from '../passes/lower.js';
import type { Node, Port, Weight } from '../read/graph.js';
import { cut, type Ending } from './boundary.js';
import type { Frame } from './frame.js';
import { declare, type Parameter } from './parameters.js';
import { Tracer } from './tracer.js';

const MAX_READ_ELEMENTS = 4096;
/** A value is worked out in JavaScript if all that it comes from is integer tensors this small. */
const MAX_FOLDED_ELEMENTS = 16;

/** The outputs that a chain of stages leads to, and the weights that it may use. */
export interface Route {
  readonly weights: ReadonlyMap<string, Weight>;
  readonly outputs: readonly Port[];
  /** The most nodes that one program computes. Default: all. */
  readonly longestStage?: number;
}

/** Where a stage starts on a route, and with what. */
export interface Entry {
  /** Those that remain to be run, in order. */
  readonly nodes: readonly Node[];
  readonly parameters: readonly Parameter[];
  /** Values from earlier stages that are the same in every call. */
  readonly fixed: ReadonlyMap<string, Value>;
  /** The nodes that branches and unrolled loops have expanded to in earlier stages. */
  readonly spliced?: number;
  /** Set if an earlier stage has traced these nodes, up to the first that needs a value. */
  readonly isRehearsed?: boolean;
  /** Set if the parameters are the model's inputs, and the file states the rank of each. */
  readonly isAsDeclared?: boolean;
}

/** A loop that runs between two stages. Its names are those of values in the frame. */
export interface LoopPlan {
  readonly label: string;
  readonly limit: string | undefined;
  readonly condition: string | undefined;
  /** Whether only the trip count can end it, once it has begun. */
  readonly isSteady: boolean;
  /** The body's input for the number of the iteration. */
  readonly counter: Port;
  readonly carried: readonly string[];
  /** What else the body reads, apart from fixed values. */
  readonly captures: readonly string[];
  readonly body: Entry;
  readonly bodyOutputs: readonly Port[];
  readonly outputs: readonly string[];
}

/** A stage, lowered for every call that `scope` admits. */
export interface Trace {
  readonly parameters: readonly Parameter[];
  readonly scope: Scope;
  readonly program: Lowered;
  /** The name of each of the program's outputs. */
  readonly computed: readonly string[];
  /** Results that are parameters under another name. */
  readonly renamed: ReadonlyMap<string, string>;
  /** Results that follow from the call's sizes, with no program. */
  readonly derived: ReadonlyMap<string, Value<'literal'>>;
  /** Runs once the results are there, and before the next stage. */
  readonly loop?: LoopPlan | undefined;
  /** Absent if the results are the route's outputs. */
  readonly next: Entry | undefined;
}

/**
 * Traces a stage on a call's values, or names the parameters that must be read first. If it throws,
 * `scope` admits the calls that would fail alike.
 */
export function* trace(
  route: Route,
  entry: Entry,
  frame: Frame,
  kernels: Kernels,
  scope: Scope = new Scope(),
): Steps<Trace | { readonly reads: readonly string[] }> {
  const { parameters } = entry;
  const tracer = tracerAt(route, entry, frame, scope);
  const halt = yield* tracer.run(entry.nodes, route.longestStage);
  const isCutForLength = halt !== undefined && !('name' in halt || 'loop' in halt);
  if (isCutForLength && !entry.isRehearsed) yield* rehearse(route, entry, frame);
  if (halt && 'name' in halt && halt.name) {
    const reads = yield* parametersBehind(halt.name, tracer.valueOf(halt.name));
    if (reads.length > 0) return { reads };
  }

  const { results, ...ending } = halt
    ? yield* cut(tracer.values, halt, route.outputs)
    : finish(route, tracer);
  const renamed = new Map<string, string>();
  const computed = new Map<string, Value>();
  for (const [name, value] of results) {
    if (!is(value, 'parameter')) computed.set(name, value);
    else if (value.operation.name !== name) renamed.set(name, value.operation.name);
  }
  const program = yield* lower([...computed.values()], kernels);
  const next = ending.next && {
    ...ending.next,
    spliced: tracer.spliced,
    isRehearsed: isCutForLength,
  };
  return { parameters, scope, program, computed: [...computed.keys()], renamed, ...ending, next };
}

/** A tracer that has the values that a stage starts with. */
function tracerAt(route: Route, entry: Entry, frame: Frame, scope: Scope): Tracer {
  const tracer = new Tracer(route.weights, new Map(entry.fixed), entry.spliced);
  for (const parameter of entry.parameters) {
    tracer.values.set(parameter.name, declare(parameter, frame, scope));
  }
  return tracer;
}

/** Traces on through the stages that only their length would end, so none is compiled in vain. */
function* rehearse(route: Route, entry: Entry, frame: Frame): Steps {
  const tracer = tracerAt(route, entry, frame, new Scope());
  const halt = yield* tracer.run(entry.nodes);
  if (halt && 'name' in halt && halt.name) checkReadable(halt.name, tracer.valueOf(halt.name));
}

function finish({ outputs }: Route, tracer: Tracer): Ending {
  const results = new Map<string, Value>();
  for (const { name, dtype } of outputs) {
    const value = tracer.valueOf(name);
    checkOutput(name, dtype, value);
    results.set(name, value);
  }
  return { results, derived: new Map(), next: undefined };
}

function checkOutput(name: string, dtype: DType | undefined, value: Value): void {
  if (is(value, 'container'))
    throw unsupported(`a sequence or an optional as the output ${quote(name)}`);
  if (dtype === undefined || dtype === value.dtype) return;
  throw badFile(`the output ${quote(name)} is declared ${dtype}, but comes to ${describe(value)}`);
}

function count({ shape }: Value): number {
  return elementCount(shape.map(present));
}

function checkReadable(name: string, value: Value): void {
  if (count(value) <= MAX_READ_ELEMENTS) return;
  throw tooMuch(
    `${quote(name)} decides a shape, so it can have at most ${MAX_READ_ELEMENTS} elements, but is ${describe(value)}`,
  );
}

/** The parameters whose elements would let the tracer work out `value` with no program, if any. */
function* parametersBehind(name: string, value: Value): Steps<string[]> {
  checkReadable(name, value);
  if (is(value, 'parameter')) return [value.operation.name];
  const sources = yield* ancestry([value]);
  if (sources.some((x) => isFloat(x.dtype) || count(x) > MAX_FOLDED_ELEMENTS)) return [];
  // To count what is true in JavaScript would take a trace for each pattern.
  if (sources.some((x) => is(x, 'convert') && operand(x).dtype === 'bool')) return [];
  return sources.flatMap((source) => (is(source, 'parameter') ? [source.operation.name] : []));
}
