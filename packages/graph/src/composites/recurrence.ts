// One step of each recurrent cell, for `scan`, and the usual two cells as one node over all steps.

import { exact, subtract as subtractSizes } from '../ir/dim.js';
import { add, convert, elementwise, less, multiply, select, subtract } from '../ir/elementwise.js';
import { callStepForSeveral } from '../ir/kernel.js';
import { broadcast, concat, narrow, withZeros } from '../ir/layout.js';
import { scalar } from '../ir/literal.js';
import { dot, reduce, reduceInPlace } from '../ir/reduce.js';
import { type Step, scan } from '../ir/sequential.js';
import { make, sizeOf, type Value } from '../ir/value.js';
import { Composite } from './composite.js';
import { integerDense, packed, perColumn } from './dense.js';
import { dynamicQuantization } from './dynamic-quantization.js';

/** A function of each element. */
export type Curve = (x: Value) => Value;

/** How one direction of a node turns sums into gates. */
export interface Gating {
  readonly curves: readonly Curve[];
  readonly clip: Curve;
}

type Cell = 'lstm' | 'gru';

const tanh: Curve = (x) => elementwise('tanh', x);
const USUAL: Gating = { curves: [(x) => elementwise('logistic', x), tanh, tanh], clip: (x) => x };

interface Recurrence {
  readonly cell: Cell;
  /** Set for an LSTM whose weights are codes. */
  readonly quantized?: true;
  /** Set if the steps are `whileActive`. */
  readonly masked?: true;
}

/**
 * Rows, a first state and the weights of all gates, `[hidden, gates × hidden]`. A GRU goes on with the
 * candidate's bias. Int8 weights go on with each column's scale, and perhaps its int32 zero point.
 */
type Sweep = readonly [rows: Value, initial: Value, weights: Value, ...rest: Value[]];

/** Its operands are a `Sweep` for each of its results. */
const RECURRENCE = new Composite<Recurrence, Value[]>({
  expand: (node, { cell, quantized, masked }) =>
    sweepsOf(node).map(([rows, initial, ...others]) => {
      const [weights, ...bias] = others;
      const recall = quantized ? { count: others.length, multiply: byCodes } : BY_MATRIX;
      const step = cell === 'gru' ? gruStep(USUAL, true) : lstmStep(USUAL, false, recall);
      const taken = cell === 'gru' ? [...gruWeights(weights), ...bias] : others;
      return scan(rows, initial, taken, masked ? whileActive(step) : step);
    }),

  call(node, attributes, { kernels: { recurrence: kernel, dense, denseInt8 } }) {
    const layout = attributes.quantized ? denseInt8 : dense;
    const sweeps = sweepsOf(node);
    const isTaken = kernel && node.dtype === 'float32' && layout?.weightDType !== 'bfloat16';
    const isLayer = ([, , weights]: Sweep): boolean =>
      weights.isFixed && !weights.shape.includes(0);
    if (!isTaken || !layout || !sweeps.every(isLayer)) return undefined;
    const operands = sweeps.flatMap(([rows, initial, weights, ...rest]) => {
      const width = exact(sizeOf(weights, 1));
      const vectors = attributes.quantized ? columnsOfCodes(weights, rest) : [biasOf(width, rest)];
      const padded = vectors.map((vector) => perColumn(vector, width, layout));
      return [rows, initial, packed(weights, layout), ...padded];
    });
    const onPacked = make(node.operation, operands, node.dtype, node.shape);
    return callStepForSeveral(kernel, { ...attributes }, onPacked);
  },
});

/**
 * For each of one or two directions, which have the same shapes, the `scan` of `lstmStep`, or of `gruStep` that
 * resets last, with the usual activations. With int8 weights, each step quantizes the last outputs together.
 * `isMasked` takes each step `whileActive`.
 */
export function recurrence(cell: Cell, sweeps: readonly Sweep[], isMasked = false): Value[] {
  const isQuantized = sweeps.some(([, , weights]) => weights.dtype === 'int8');
  const types = sweeps.map(([rows, { dtype, shape }]) => ({
    dtype,
    shape: [sizeOf(rows, 0), ...shape],
  }));
  return RECURRENCE.makeSeveral(
    { cell, ...(isQuantized && { quantized: true }), ...(isMasked && { masked: true }) },
    sweeps.flat(),
    types,
  );
}

function sweepsOf(node: Value): Sweep[] {
  const { results = [] } = (node as Value<'composite'>).operation;
  const count = node.operands.length / results.length;
  return results.map(
    (_, at) => node.operands.slice(at * count, (at + 1) * count) as object as Sweep,
  );
}

function biasOf(width: number, [ofCandidate]: readonly Value[]): Value {
  if (!ofCandidate) return scalar('float32', 0);
  return withZeros(ofCandidate, 0, width - exact(sizeOf(ofCandidate, 0)), 0);
}

/** A bias, and each column's sum, scale and zero point. */
function columnsOfCodes(codes: Value, [scales, zeros]: readonly Value[]): Value[] {
  const sums = reduce(convert(codes, 'int32'), 'add', [0]);
  return [scalar('float32', 0), sums, scales as Value, zeros ?? scalar('int32', 0)];
}

function byCodes(hidden: Value, weights: readonly Value[]): Value {
  const [codes, scales, zeros] = weights as [Value, Value, Value?];
  const [rows, scale, zeroCode] = dynamicQuantization(hidden);
  const zero = convert(zeroCode, 'int32');
  const sums = integerDense(rows, zero, codes);
  const totals = reduceInPlace(subtract(convert(rows, 'int32'), zero), 'add', [1]);
  const centered = zeros ? subtract(sums, multiply(totals, broadcast(zeros, sums.shape))) : sums;
  return multiply(convert(centered, 'float32'), broadcast(multiply(scale, scales), sums.shape));
}

/** A GRU's weights as those of its two gates, and those of its candidate. */
export function gruWeights(weights: Value): [Value, Value] {
  const hidden = exact(sizeOf(weights, 0));
  return [narrow(weights, 1, 0, 2 * hidden), narrow(weights, 1, 2 * hidden, hidden)];
}

/** The last axis in `count` equal parts. */
function partsOf(x: Value, count: number): [Value, Value, Value, Value] {
  const width = exact(sizeOf(x, -1)) / count;
  const axis = x.shape.length - 1;
  const parts = Array.from({ length: count }, (_, at) => narrow(x, axis, at * width, width));
  return parts as [Value, Value, Value, Value];
}

/** Keeps the state as it is where a row ends in 0. Going backward, those steps come first. */
export function whileActive(step: Step): Step {
  return (state, row, others) => {
    const width = subtractSizes(sizeOf(row, 1), 1);
    const isActive = less(0, narrow(row, 1, width, 1));
    return select(isActive, step(state, narrow(row, 1, 0, width), others), state);
  };
}

/** Takes the weights. */
export function plainStep({ curves, clip }: Gating): Step {
  const [f] = curves as [Curve];
  return (h, row, [weights]) => f(clip(add(row, dot(h, weights as Value))));
}

/** Takes the weights of the two gates, those of the candidate, and the candidate's bias. */
export function gruStep({ curves, clip }: Gating, resetsLast: boolean): Step {
  const [f, g] = curves as [Curve, Curve];
  return (h, row, others) => {
    const [gateWeights, weights, bias] = others as [Value, Value, Value];
    const gateInputs = narrow(row, 1, 0, sizeOf(gateWeights, 1));
    const [update, reset] = partsOf(f(clip(add(gateInputs, dot(h, gateWeights)))), 2);
    const recalled = resetsLast
      ? multiply(reset, add(dot(h, weights), bias))
      : add(dot(multiply(reset, h), weights), bias);
    const candidate = g(clip(add(partsOf(row, 3)[2], recalled)));
    return add(multiply(subtract(1, update), candidate), multiply(update, h));
  };
}

/** The product of a cell's last output with its weights, which may come in several values. */
export interface Recall {
  readonly count: number;
  multiply(hidden: Value, weights: readonly Value[]): Value;
}

const BY_MATRIX: Recall = {
  count: 1,
  multiply: (hidden, [matrix]) => dot(hidden, matrix as Value),
};

/** The state is the output and then the cell. Takes the weights, and any peepholes. */
export function lstmStep({ curves, clip }: Gating, isCoupled: boolean, recall = BY_MATRIX): Step {
  const [f, g, h] = curves as [Curve, Curve, Curve];
  return (state, row, others) => {
    const [hidden, cell] = partsOf(state, 2);
    const peepholes = others[recall.count];
    const sums = partsOf(add(row, recall.multiply(hidden, others)), 4);
    const gate = (which: 0 | 1 | 2, seen: Value): Value => {
      const peeked = peepholes && multiply(partsOf(peepholes, 3)[which], seen);
      return f(clip(peeked ? add(sums[which], peeked) : sums[which]));
    };
    const input = gate(0, cell);
    const forget = isCoupled ? subtract(1, input) : gate(2, cell);
    const next = add(multiply(forget, cell), multiply(input, g(clip(sums[3]))));
    return concat([multiply(gate(1, next), h(next)), next], 1);
  };
}
