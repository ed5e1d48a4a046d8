// One step of each recurrent cell, for `scan`, and the usual two cells as one node over all steps.

import { exact } from '../ir/dim.js';
import { add, elementwise, multiply, subtract } from '../ir/elementwise.js';
import { callStep } from '../ir/kernel.js';
import { concat, narrow, withZeros } from '../ir/layout.js';
import { scalar } from '../ir/literal.js';
import { dot } from '../ir/reduce.js';
import { type Step, scan } from '../ir/sequential.js';
import { sizeOf, type Value } from '../ir/value.js';
import { Composite } from './composite.js';
import { packed, perColumn } from './dense.js';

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

const RECURRENCE = new Composite<{ readonly cell: Cell }>({
  expand({ operands }, { cell }) {
    const [rows, initial, weights, bias] = operands as [Value, Value, Value, Value];
    if (cell === 'lstm') return scan(rows, initial, [weights], lstmStep(USUAL, false));
    return scan(rows, initial, [...gruWeights(weights), bias], gruStep(USUAL, true));
  },

  call(node, { cell }, { kernels: { recurrence: kernel, dense } }) {
    const [rows, initial, weights, last] = node.operands as [Value, Value, Value, Value?];
    const isTaken = kernel && node.dtype === 'float32' && dense?.weightDType === 'float32';
    if (!isTaken || !weights.isFixed || weights.shape.includes(0)) return undefined;
    const width = exact(sizeOf(weights, 1));
    const bias = last
      ? withZeros(last, 0, width - exact(sizeOf(last, 0)), 0)
      : scalar('float32', 0);
    const operands = [rows, initial, packed(weights, dense), perColumn(bias, width, dense)];
    return callStep(kernel, operands, { cell }, node);
  },
});

/**
 * The `scan` of `lstmStep`, or of `gruStep` that resets last, with the usual activations. `others` are the
 * weights of all gates, `[hidden, gates × hidden]`, and for a GRU the candidate's bias.
 */
export function recurrence(
  cell: Cell,
  rows: Value,
  initial: Value,
  others: readonly Value[],
): Value {
  const shape = [sizeOf(rows, 0), ...initial.shape];
  return RECURRENCE.make({ cell }, [rows, initial, ...others], { dtype: initial.dtype, shape });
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
