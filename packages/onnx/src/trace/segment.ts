import { elementCount, type Steps } from '@tensorport/core/backend';
import { type Frame, quote, RANDOM_KEY, tooMuch } from '@tensorport/graph';
import { type Algebra, present } from '@tensorport/graph/dims';
import {
  ancestry,
  describe,
  is,
  isFloat,
  OpenScope,
  operand,
  Scope,
  type Value,
} from '@tensorport/graph/ir';
import {
  declare,
  type Entry,
  type FrontEnd,
  type Segment,
  type TracedLoop,
} from '@tensorport/graph/trace';
import { MAX_KNOWN_ELEMENTS } from '../ops/arguments.js';
import { describeNode, type Graph, type Node, readsOf } from '../read/graph.js';
import { nodesFor } from '../read/order.js';
import { cut, finish } from './boundary.js';
import { assignBlame } from './conflicts.js';
import type { Route, Start } from './route.js';
import { Tracer } from './tracer.js';

/** A value is worked out in JavaScript if all that it comes from is integer tensors this small. */
const MAX_FOLDED_ELEMENTS = 16;

/** A checked and ordered graph, as `@tensorport/graph` traces it. */
export function frontEndOf({ inputs, nodes, weights }: Graph): FrontEnd {
  const isAsDeclared = inputs.every(
    ({ name, shape, form }) => shape && !form && !weights.has(name),
  );
  return {
    draws: nodes.some((node) => readsOf(node).includes(RANDOM_KEY.name)),
    *start(outputs, { longestStage, kernels, fixed = new Map() }) {
      const names = outputs.map(({ name }) => name);
      const start = { nodes: yield* nodesFor(nodes, names), parameters: [], fixed, isAsDeclared };
      return entryAt({ weights, outputs, longestStage, kernels }, start).segment;
    },
  };
}

function entryAt(route: Route, start: Start): Entry {
  const segment: Segment = {
    get label() {
      return describeNode(start.nodes[0] as Node);
    },
    // Every name is defined once, and the first node decides all that follow it.
    place: JSON.stringify([start.nodes[0]?.inputs, start.nodes[0]?.outputs]),
    fixed: start.fixed,
    *trace(parameters, frame, scope) {
      const entry = { ...start, parameters };
      try {
        return yield* trace(route, entry, frame, scope);
      } catch (error) {
        throw start.isAsDeclared ? yield* assignBlame(error, route, entry, frame) : error;
      }
    },
  };
  return { segment, parameters: start.parameters };
}

function* trace(
  route: Route,
  entry: Start,
  frame: Frame,
  scope: Scope,
): ReturnType<Segment['trace']> {
  const tracer = tracerAt(route, entry, frame, scope);
  const halt = yield* tracer.run(entry.nodes, route.longestStage);
  if (!halt) return finish(tracer, route);
  const isCutForLength = !('name' in halt || 'loop' in halt || 'deferred' in halt);
  if (isCutForLength && !entry.isRehearsed) yield* rehearse(route, entry, frame, scope);
  if ('name' in halt && halt.name) {
    const reads = yield* parametersBehind(halt.name, tracer.valueOf(halt.name));
    if (reads.length > 0) return { reads };
  }
  const { loop, next, ...ending } = yield* cut(tracer, halt, route.outputs);
  return {
    ...ending,
    loop: loop && { ...loop, body: entryAt(routeThrough(loop, route), loop.body) },
    next: entryAt(route, { ...next, isRehearsed: isCutForLength }),
  };
}

/** A loop's body is a route of its own, on the same weights. */
function routeThrough({ bodyOutputs, carried }: Omit<TracedLoop, 'body'>, around: Route): Route {
  return { ...around, outputs: bodyOutputs, carriedCount: carried.length };
}

/** A tracer that has the values that a stage starts with. */
function tracerAt(route: Route, entry: Start, frame: Frame, scope: Scope): Tracer {
  const tracer = new Tracer(route.weights, new Map(entry.fixed));
  tracer.kernels = route.kernels ?? {};
  for (const parameter of entry.parameters) {
    tracer.values.set(parameter.name, declare(parameter, frame, scope));
  }
  return tracer;
}

/** Traces on through the stages that only their length would end, so none is compiled in vain. */
function* rehearse(route: Route, entry: Start, frame: Frame, { open }: Algebra): Steps {
  const tracer = tracerAt(route, entry, frame, open ? new OpenScope() : new Scope());
  const halt = yield* tracer.run(entry.nodes);
  if (halt && 'name' in halt && halt.name) checkReadable(halt.name, tracer.valueOf(halt.name));
}

function count({ shape }: Value): number {
  return elementCount(shape.map(present));
}

function checkReadable(name: string, value: Value): void {
  if (count(value) <= MAX_KNOWN_ELEMENTS) return;
  throw tooMuch(
    `${quote(name)} decides a shape, so it can have at most ${MAX_KNOWN_ELEMENTS} elements, but is ${describe(value)}`,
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
