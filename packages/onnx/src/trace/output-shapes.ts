// Works out the sizes of a graph's outputs that its file leaves open, with no call to go by.

import { TensorportError } from '@tensorport/core';
import type { Steps } from '@tensorport/core/backend';
import { Frame, RANDOM_KEY } from '@tensorport/graph';
import { type Dim, isNumber, same } from '@tensorport/graph/dims';
import { is, OpenScope } from '@tensorport/graph/ir';
import { declare } from '@tensorport/graph/trace';
import type { Graph, Port } from '../read/graph.js';
import { Tracer } from './tracer.js';

type Size = number | string;
type Shape = readonly Size[];
type Shapes = readonly (Shape | undefined)[];

const UNNAMED = '?';

/**
 * What every open size is in each of two traces. A trace may take a symbol for its present value, so only
 * what both find counts. Most networks that halve an image take multiples of 32.
 */
const SAMPLES = [32, 64] as const;

/** The shape of each output: as declared, with the numbers and the inputs' names that tracing adds. */
export function* outputShapes(graph: Graph): Steps<Shapes> {
  const declared = graph.outputs.map(({ shape }) => shape);
  const names = new Set(graph.inputs.flatMap(({ shape }) => shape ?? []));
  names.delete(UNNAMED);
  const isKnown = (size: Size): boolean => isNumber(size) || names.has(size);
  if (declared.every((shape) => shape?.every(isKnown))) return declared;
  const first = yield* shapesAt(graph, SAMPLES[0]);
  const second = first.some(Boolean) ? yield* shapesAt(graph, SAMPLES[1]) : [];
  return declared.map((shape, at) => filled(shape, agreed(first[at], second[at])));
}

/** Has none for an output that lies past a node that needs a value, or if the graph refuses `sample`. */
function* shapesAt(graph: Graph, sample: number): Steps<Shapes> {
  const tracer = new Tracer(graph.weights, new Map());
  const inputs = graph.inputs.filter(({ name }) => !graph.weights.has(name));
  const symbols = declareAll([...inputs, RANDOM_KEY], sample, tracer);
  if (!symbols) return [];
  try {
    yield* tracer.run(graph.nodes);
  } catch (error) {
    if (error instanceof TensorportError) return [];
    throw error;
  }
  const sizeOf = (dim: Dim): Size =>
    isNumber(dim) ? dim : (symbols.find(([symbol]) => same(symbol, dim))?.[1] ?? UNNAMED);
  return graph.outputs.map(({ name }) => {
    const value = graph.weights.has(name) ? tracer.valueOf(name) : tracer.values.get(name);
    return is(value, 'container') ? undefined : value?.shape.map(sizeOf);
  });
}

/** Gives each named size with its symbol, or nothing if an input's type is not stated, or is no tensor of numbers. */
function declareAll(
  inputs: readonly Port[],
  sample: number,
  { values }: Tracer,
): (readonly [Dim, Size])[] | undefined {
  const [scope, frame] = [new OpenScope(), new Frame()];
  const symbols: (readonly [Dim, Size])[] = [];
  for (const { name, dtype, shape, form } of inputs) {
    if (!dtype || !shape || form) return undefined;
    const fixed = shape.map((size) => (isNumber(size) ? size : undefined));
    frame.set(name, { dtype, shape: fixed.map((size) => size ?? sample) });
    const value = declare({ name, shape: fixed }, frame, scope);
    values.set(name, value);
    for (const [axis, size] of shape.entries()) {
      if (!isNumber(size) && size !== UNNAMED) symbols.push([value.shape[axis] as Dim, size]);
    }
  }
  return symbols;
}

function agreed(a: Shape | undefined, b: Shape | undefined): Shape | undefined {
  if (a?.length !== b?.length) return undefined;
  return a?.map((size, axis) => (size === b?.[axis] ? size : UNNAMED));
}

function filled(declared: Shape | undefined, found: Shape | undefined): Shape | undefined {
  if (declared?.length !== found?.length) return declared ?? found;
  return declared?.map((size, axis) => {
    const other = found?.[axis] as Size;
    return size === UNNAMED || (!isNumber(size) && isNumber(other)) ? other : size;
  });
}
