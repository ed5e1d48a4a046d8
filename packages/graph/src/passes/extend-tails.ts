// Draws the elementwise steps after a layer's kernel into its tail, which runs them in order on each
// piece of the result while that is in the cache. Nothing is merged, so each rounds as it is written.

import type { Kernels } from '@tensorport/core';
import { CURVE } from '../composites/curves.js';
import { GELU } from '../composites/gelu.js';
import { compact } from '../composites/patterns.js';
import { same } from '../ir/dim.js';
import { reshape } from '../ir/layout.js';
import { is, madeBy, make, operand, sizeOf, type Value } from '../ir/value.js';
import type { Rule } from '../ir/walk.js';

/** The primitives that a tail has, and whether the layer may be their second operand. */
const COMMUTES: Readonly<Record<string, boolean>> = {
  add: true,
  multiply: true,
  maximum: true,
  minimum: true,
  divide: false,
  logistic: false,
};

/** It takes values whose operands have been settled. */
export function extendTails(kernels: Kernels): Rule {
  const { dense, denseBfloat16, denseInt8, depthwise, grouped } = kernels;
  const limits = new Map(
    [dense, denseBfloat16, denseInt8, depthwise, grouped].map((x) => [x?.target, x?.mostStages]),
  );
  /** Those that only a reshape from this pass reads. */
  const hidden = new Set<Value>();
  return (value, isSoleUse) => {
    const name = value.dtype === 'float32' && stageOf(value);
    if (!name) return undefined;
    const draw = ([x, ...others]: readonly Value[]): Value | undefined => {
      const call = is(x, 'reshape') ? operand(x) : x;
      if (!x || !is(call, 'kernel') || call.isFixed) return undefined;
      const { target, attributes } = call.operation;
      const stages = `${attributes.tail ?? ''} ${name}`.trim();
      const fits =
        stages.split(' ').length <= (limits.get(target) ?? 0) &&
        isSoleUse(x) &&
        (isSoleUse(call) || hidden.has(call)) &&
        x.shape.length > 0 &&
        same(sizeOf(x, -1), sizeOf(call, -1));
      const extras = fits ? others.map((other) => asOperand(other, call)) : undefined;
      if (!extras?.every((extra) => extra !== undefined)) return undefined;
      const operation = { ...call.operation, attributes: { ...attributes, tail: stages } };
      const longer = madeBy(call.origin, () =>
        make(operation, [...call.operands, ...extras], call.dtype, call.shape),
      );
      if (x !== call) hidden.add(longer);
      return reshape(longer, value.shape);
    };
    return draw(value.operands) ?? (COMMUTES[name] ? draw(value.operands.toReversed()) : undefined);
  };
}

function stageOf(value: Value): string | undefined {
  if (!is(value, 'elementwise'))
    return GELU.attributesOf(value) ? 'gelu' : CURVE.attributesOf(value)?.name;
  return value.operation.name in COMMUTES ? value.operation.name : undefined;
}

/** `x` as a scalar, a row or an array like the layer's result, unless that would take a copy. */
function asOperand(x: Value, layer: Value): Value | undefined {
  const source = compact(x);
  if (source.shape.slice(0, -1).every((size) => size === 1)) {
    const length = source.shape.at(-1) ?? 1;
    return reshape(source, length === 1 ? [] : [length]);
  }
  const isStrided = is(x, 'broadcast') || is(x, 'transpose') || is(x, 'slice');
  return isStrided ? undefined : reshape(x, layer.shape);
}
