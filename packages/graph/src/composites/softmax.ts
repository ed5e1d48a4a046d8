// Exponentials are taken after the maximum is subtracted, so that they cannot overflow.

import { divide, exp, log, subtract } from '../ir/elementwise.js';
import { callStep } from '../ir/kernel.js';
import { reduceInPlace } from '../ir/reduce.js';
import { ascending, operand, type Value } from '../ir/value.js';
import { Composite } from './composite.js';
import { operandsOf, reductionBehind } from './patterns.js';

interface Softmax {
  /** They ascend. */
  readonly axes: readonly number[];
  readonly logarithm: boolean;
}

/** The node of `softmax` and of `logSoftmax`. */
export const SOFTMAX = new Composite<Softmax>({
  expand: (node, attributes) => plainSoftmax(operand(node), attributes),

  call(node, { axes, logarithm }, { kernels }) {
    const [axis = 0] = axes;
    const areNeighbours = axes.every((own, at) => own === axis + at);
    if (!kernels.softmax || node.dtype !== 'float32' || !areNeighbours) return undefined;
    const attributes = { axis, axisCount: axes.length, logarithm };
    return callStep(kernels.softmax, node.operands, attributes, node);
  },

  untransposed: ({ axes, logarithm }, permutation) => ({
    axes: ascending(axes.map((axis) => permutation[axis] as number)),
    logarithm,
  }),
});

/** `exp(x)`, scaled so that its sum along `axes` is 1. */
export function softmax(x: Value, axes: readonly number[]): Value {
  return SOFTMAX.make({ axes: ascending(axes), logarithm: false }, [x], x);
}

/** The logarithm of `softmax`. */
export function logSoftmax(x: Value, axes: readonly number[]): Value {
  return SOFTMAX.make({ axes: ascending(axes), logarithm: true }, [x], x);
}

/** The expansion, for those of other composites. */
export function plainSoftmax(x: Value, { axes, logarithm }: Softmax): Value {
  const shifted = subtract(x, reduceInPlace(x, 'maximum', axes));
  const powers = exp(shifted);
  const total = reduceInPlace(powers, 'add', axes);
  return logarithm ? subtract(shifted, log(total)) : divide(powers, total);
}

/** Finds either one where it is spelled as its expansion is. */
export function matchSoftmax(value: Value): Value | undefined {
  const [powers, total] = operandsOf(value, 'divide') ?? [];
  if (powers && total) {
    const shifted = operandsOf(powers, 'exponential')?.[0];
    return shifted && overSum(shifted, total, softmax);
  }
  const [shifted, logarithm] = operandsOf(value, 'subtract') ?? [];
  const sum = logarithm && underLogarithm(logarithm);
  return shifted && sum && overSum(shifted, sum, logSoftmax);
}

function underLogarithm(value: Value): Value | undefined {
  const isRepeated = value.operation.kind === 'broadcast';
  const source = isRepeated ? operand(value) : value;
  return source.shape.length === value.shape.length ? operandsOf(source, 'log')?.[0] : undefined;
}

/** If `shifted` is something less its maximum, and `total` sums its exponentials along the same axes. */
function overSum(shifted: Value, total: Value, build: typeof softmax): Value | undefined {
  const [x, peak] = operandsOf(shifted, 'subtract') ?? [];
  const [greatest, sum] = [peak && reductionBehind(peak), reductionBehind(total)];
  if (!x || greatest?.reducer !== 'maximum' || sum?.reducer !== 'add') return undefined;
  const isSoftmax =
    greatest.source === x &&
    operandsOf(sum.source, 'exponential')?.[0] === shifted &&
    greatest.axes.join() === sum.axes.join();
  return isSoftmax ? build(x, sum.axes) : undefined;
}
