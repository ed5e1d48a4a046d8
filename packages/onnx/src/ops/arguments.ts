// Inputs and attributes that say what an operator does, rather than what it does it to.

import { elementCount } from '@tensorport/core/backend';
import { badFile, invalid, quote, tooMuch } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  bitsIn,
  checkAxisCount,
  decode,
  describe,
  type Element,
  elementsOf,
  floatOf,
  is,
  isInteger,
  type Value,
} from '@tensorport/graph/ir';
import type { Graph } from '../read/graph.js';
import { type Attributes, saturate } from './attributes.js';

/** The most elements that decide shapes: one for each output that a Split can have. */
export const MAX_KNOWN_ELEMENTS = 8192;

/** Thrown to end a stage: the operator is tried again once `value` has been computed and read. */
export class ValueNeeded {
  constructor(readonly value: Value) {}
}

/** The elements of a value that decides a shape. */
function known(value: Value): readonly Element[] {
  const elements = elementsOf(value);
  if (elements) return elements;
  if (value.shape.includes(0)) return [];
  const bits = bitsIn(value);
  if (bits) return bits.map((element) => floatOf(dims.exact(element)));
  if (!is(value, 'weight')) throw new ValueNeeded(value);
  const { weight } = value.operation;
  if (elementCount(weight.shape) <= MAX_KNOWN_ELEMENTS) return decode(weight);
  throw tooMuch(
    `a weight that decides a shape can have ${MAX_KNOWN_ELEMENTS} elements, but is ${describe(value)}`,
  );
}

/** Integers that may differ from call to call, such as a shape. */
export function sizesIn(value: Value): dims.Dim[] {
  if (!isInteger(value.dtype)) throw badFile(`it needs integers where it has ${value.dtype}`);
  return known(value).map((element) => (typeof element === 'object' ? element : saturate(element)));
}

/** The one element of a value, as a size. */
export function sizeIn(value: Value): dims.Dim {
  return only(sizesIn(value));
}

/** The one element of a value, which the trace holds to. */
export function numberIn(value: Value): number {
  const element = only(known(value));
  return typeof element === 'object' ? dims.exact(element) : Number(element);
}

/** A float that the trace holds to, or the bits of a float32 that may differ from call to call. */
export type Real = number | { readonly bits: dims.Expression };

export function realsIn(value: Value): Real[] {
  const reals = bitsIn(value)?.map((bits) => (dims.isNumber(bits) ? floatOf(bits) : { bits }));
  return reals ?? numbersIn(value);
}

/** The number, which the trace then holds to. */
export function numberOf(real: Real): number {
  return typeof real === 'number' ? real : floatOf(dims.exact(real.bits));
}

/** A size that `compute` makes of these. Absent if it makes none now, or the trace must hold to them. */
export function sizeFrom(
  given: readonly (Real | dims.Dim)[],
  compute: (...numbers: number[]) => number,
): dims.Dim | undefined {
  const isBits = given.map((x) => typeof x === 'object' && 'bits' in x);
  const operands = given.map((x) => (typeof x === 'object' && 'bits' in x ? x.bits : x));
  return dims.applied(operands, (values) =>
    compute(...values.map((x, at) => (isBits[at] ? floatOf(x) : x))),
  );
}

/** The elements of a value, which the trace holds to. */
function numbersIn(value: Value): number[] {
  return known(value).map((x) => (typeof x === 'object' ? dims.exact(x) : Number(x)));
}

function only<T>(elements: readonly T[]): T {
  if (elements.length === 1) return elements[0] as T;
  throw invalid(`it needs one number where it has ${elements.length}`);
}

/** Integers that the trace holds to, such as axes. */
export function intsIn(value: Value): number[] {
  return sizesIn(value).map(dims.exact);
}

/** A list that older operator sets have as an attribute, and newer ones as an input. */
export function intsFrom(
  input: Value | undefined,
  attributes: Attributes,
  name: string,
): readonly number[] | undefined {
  return input ? intsIn(input) : attributes.optionalInts(name);
}

/** A list of sizes, none of them negative. */
export function shapeIn(value: Value): dims.Dim[] {
  const shape = sizesIn(value);
  if (shape.some((size) => dims.less(size, 0))) {
    throw invalid(`the shape ${dims.format(shape)} has a negative size`);
  }
  return shape;
}

/** An axis that may count from the end, as a position. */
export function axisIn(rank: number, axis: number): number {
  if (axis >= -rank && axis < rank) return axis < 0 ? axis + rank : axis;
  throw invalid(`a tensor of rank ${rank} has no axis ${axis}`);
}

export function axesIn(rank: number, axes: readonly number[]): number[] {
  checkAxisCount(rank);
  const positions = axes.map((axis) => axisIn(rank, axis));
  if (new Set(positions).size === positions.length) return positions;
  throw invalid(`the axes [${axes.join(', ')}] name one twice`);
}

/** Axes whose order means nothing, so that one may be named twice. */
export function axisSetIn(rank: number, axes: readonly number[]): number[] {
  return [...new Set(axes.map((axis) => axisIn(rank, axis)))];
}

/** A graph that an attribute must hold. */
export function subgraph(attributes: Attributes, name: string, inputCount: number): Graph {
  const graph = attributes.get(name, 'graph');
  if (!graph) throw badFile(`the attribute ${quote(name)} is missing`);
  if (graph.inputs.length === inputCount) return graph;
  throw badFile(`its ${name} must have ${inputCount} inputs, but has ${graph.inputs.length}`);
}
