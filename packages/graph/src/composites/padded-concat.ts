// A decoder pads its features, joins them to an encoder's, and pads the whole for a convolution. A
// compiler fuses the three copies, while steps would make each.

import * as dims from '../ir/dim.js';
import { callStep } from '../ir/kernel.js';
import { concat, pad } from '../ir/layout.js';
import { splatOf } from '../ir/literal.js';
import { is, make, operand, sizeOf, type Value } from '../ir/value.js';
import type { Rule } from '../ir/walk.js';
import { Composite } from './composite.js';

interface PaddedConcat {
  readonly axis: number;
  /** For one part after another, how much fill lies before it along each axis. None does along `axis`. */
  readonly before: readonly dims.Dim[];
}

/** Its operands are the fill and then the parts. */
const PADDED_CONCAT = new Composite<PaddedConcat>({
  expand({ operands, shape }, { axis, before }) {
    const padded = operands.slice(1).map((part, at) => {
      const own = before.slice(at * shape.length, (at + 1) * shape.length);
      const after = shape.map((size, other) =>
        other === axis
          ? 0
          : dims.subtract(size, dims.add(own[other] as dims.Dim, sizeOf(part, other))),
      );
      return pad(part, operands[0] as Value, own, after);
    });
    return concat(padded, axis);
  },
  call: (node, attributes, { kernels: { paddedConcat: kernel } }) =>
    kernel && callStep(kernel, node.operands, { ...attributes }, node),
});

/** Finds a pad of a pad with the same fill, and a pad of a concat that leaves its axis as it is. */
export const matchPadding: Rule = (value, isSoleUse) => {
  if (!is(value, 'pad') || value.isFixed) return undefined;
  const [source, fill] = value.operands as [Value, Value];
  if (isPadWith(source, fill)) {
    const before = sumOf(source.operation.before, value.operation.before);
    return make({ kind: 'pad', before }, source.operands, value.dtype, value.shape);
  }
  if (!is(source, 'concat') || !isSoleUse(source)) return undefined;
  const { axis } = source.operation;
  const keepsAxis = (x: Value): boolean => dims.same(sizeOf(x, axis), sizeOf(operand(x), axis));
  if (!keepsAxis(value)) return undefined;
  const parts = source.operands.map((part) =>
    isPadWith(part, fill) && keepsAxis(part)
      ? { x: operand(part), before: sumOf(part.operation.before, value.operation.before) }
      : { x: part, before: value.operation.before },
  );
  const before = parts.flatMap((part) => part.before);
  return PADDED_CONCAT.make({ axis, before }, [fill, ...parts.map(({ x }) => x)], value);
};

function isPadWith(value: Value, fill: Value): value is Value & Value<'pad'> {
  if (!is(value, 'pad')) return false;
  const number = splatOf(fill);
  return (
    operand(value, 1) === fill ||
    (number !== undefined && Object.is(number, splatOf(operand(value, 1))))
  );
}

function sumOf(a: readonly dims.Dim[], b: readonly dims.Dim[]): dims.Dim[] {
  return a.map((amount, axis) => dims.add(amount, b[axis] as dims.Dim));
}
