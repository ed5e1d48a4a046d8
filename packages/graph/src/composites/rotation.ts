// Rotary embeddings, as PyTorch's models of language write them.

import type { Kernels } from '@tensorport/core';
import { floorDivide, isNumber, sameShape } from '../ir/dim.js';
import { add, elementwise, multiply } from '../ir/elementwise.js';
import { callStep } from '../ir/kernel.js';
import { concat, partsAlong } from '../ir/layout.js';
import { is, operand, sizeOf, type Value } from '../ir/value.js';
import { Composite } from './composite.js';
import { eitherWay, operandsOf } from './patterns.js';

/** Its operands are x, cosines and sines, all of one shape. */
const ROTATION = new Composite<object>({
  expand(node) {
    const [x, cosines, sines] = node.operands as [Value, Value, Value];
    const [axis, half] = [x.shape.length - 1, floorDivide(sizeOf(x, -1), 2)];
    const [first, second] = partsAlong(x, axis, [half, half]) as [Value, Value];
    const turned = concat([elementwise('negate', second), first], axis);
    return add(multiply(x, cosines), multiply(turned, sines));
  },
  call: (node, _, { kernels: { rotation: kernel } }) =>
    kernel && callStep(kernel, node.operands, {}, node),
});

/** `x * cosines + concat(-second half, first half) * sines` along the last axis, in float32 of one shape. */
export function rotateHalves(x: Value, cosines: Value, sines: Value): Value {
  return ROTATION.make({}, [x, cosines, sines], x);
}

/** Finds `x * cosines + concat(-second half, first half) * sines` along the last axis. */
export function matchRotation(value: Value, kernels: Kernels): Value | undefined {
  if (!kernels.rotation || value.dtype !== 'float32' || value.isFixed) return undefined;
  return eitherWay(operandsOf(value, 'add'), (kept, moved) =>
    eitherWay(operandsOf(moved, 'multiply'), (turned, sines) => {
      const x = unturned(turned);
      return eitherWay(x && operandsOf(kept, 'multiply'), (own, cosines) =>
        own === x ? ROTATION.make({}, [own, cosines, sines], value) : undefined,
      );
    }),
  );
}

function unturned(value: Value): Value | undefined {
  const length = sizeOf(value, -1);
  if (!is(value, 'concat') || value.operands.length !== 2 || !isNumber(length)) return undefined;
  const [negated, first] = value.operands as [Value, Value];
  const second = operandsOf(negated, 'negate')?.[0];
  if (!is(first, 'slice')) return undefined;
  const x = operand(first);
  const last = x.shape.length - 1;
  const isHalf = (part: Value | undefined, start: number): boolean =>
    is(part, 'slice') &&
    operand(part) === x &&
    sameShape(part.shape, x.shape.with(last, length / 2)) &&
    part.operation.steps.every((step) => step === 1) &&
    part.operation.starts.every((own, axis) => own === (axis === last ? start : 0));
  const isTurned =
    sameShape(x.shape, value.shape) && isHalf(first, 0) && isHalf(second, length / 2);
  return isTurned ? x : undefined;
}
