import * as dims from '../ir/dim.js';
import { add, divide, fromSize, multiply, subtract } from '../ir/elementwise.js';
import { callStep } from '../ir/kernel.js';
import { operand, sizeOf, type Value } from '../ir/value.js';
import { Composite } from './composite.js';
import { type Interpolation, interpolate, type Places, ramp } from './interpolate.js';

/** Element `i` of the result lies at `(slope × i + offset) / unit` in the input, and never as low as -1. */
export type Line = readonly [slope: dims.Dim, offset: dims.Dim, unit: dims.Dim];

interface Resize extends Interpolation {
  readonly axis: number;
  readonly line: Line;
}

const RESIZE = new Composite<Resize>({
  expand: (node, { axis, line, ...how }) =>
    interpolate(operand(node), axis, placesOn(line, sizeOf(node, axis)), how),

  call(node, attributes, { kernels: { resize: kernel } }) {
    const isTaken = kernel && (attributes.mode === 'nearest' || node.dtype === 'float32');
    return isTaken ? callStep(kernel, node.operands, { ...attributes }, node) : undefined;
  },

  untransposed: (attributes, permutation) => ({
    ...attributes,
    axis: permutation[attributes.axis] as number,
  }),
});

/** `x` with `length` elements along an axis that is not empty. Only floats can be blended. */
export function resizeAxis(x: Value, length: dims.Dim, how: Resize): Value {
  return RESIZE.make(how, [x], { dtype: x.dtype, shape: x.shape.with(how.axis, length) });
}

/** Whether `value` is a resize that blends nothing. */
export function picksElements(value: Value): boolean {
  return RESIZE.attributesOf(value)?.mode === 'nearest';
}

function placesOn([slope, offset, unit]: Line, count: dims.Dim): Places {
  const size = (dim: dims.Dim): Value => fromSize('int64', dim);
  // One more makes the division round down.
  const raised = add(multiply(ramp(count), size(slope)), size(dims.add(offset, unit)));
  const next = divide(raised, size(unit));
  const part = subtract(raised, multiply(next, size(unit)));
  return { whole: subtract(next, 1), part, unit: size(unit) };
}
