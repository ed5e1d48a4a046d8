// A gated feed-forward layer whose gate and values are the halves of one product. As two layers, one
// takes the activation and the multiplication into its tail.

import { CURVE } from '../composites/curves.js';
import { DENSE, INTEGER_DENSE } from '../composites/dense.js';
import { GELU } from '../composites/gelu.js';
import { eitherWay, operandsOf } from '../composites/patterns.js';
import { sameShape } from '../ir/dim.js';
import { multiply } from '../ir/elementwise.js';
import { narrow } from '../ir/layout.js';
import { is, madeBy, make, operand, sizeOf, type Value } from '../ir/value.js';

/** Finds `activation(one half) * other half` of a layer's columns. */
export function splitGates(value: Value, isSoleUse: (x: Value) => boolean): Value | undefined {
  return eitherWay(operandsOf(value, 'multiply'), (gate, values) => {
    const isActivation = GELU.attributesOf(gate) ?? CURVE.attributesOf(gate);
    if (!isActivation || !is(values, 'slice')) return undefined;
    const [layer, before] = [operand(values), operand(gate)];
    const isLayer = DENSE.attributesOf(layer) ?? INTEGER_DENSE.attributesOf(layer);
    if (!isLayer || isLayer.sliding || ![gate, values].every(isSoleUse)) return undefined;
    // A residual's width may be a size that is only equal to the layer's.
    if (DENSE.attributesOf(layer) && layer.operands.length > 3) return undefined;
    const [first, second] = [before, values].map((half) => startOfHalf(half, layer));
    if (first === undefined || second === undefined || first === second) return undefined;
    const activated = make(
      gate.operation,
      gate.operands.with(0, halfOf(layer, first)),
      gate.dtype,
      gate.shape,
    );
    return multiply(activated, halfOf(layer, second));
  });
}

function startOfHalf(part: Value, layer: Value): number | undefined {
  const half = (sizeOf(layer, -1) as number) / 2;
  if (!is(part, 'slice') || operand(part) !== layer || half < 1) return undefined;
  const { starts, steps } = part.operation;
  const start = starts.at(-1);
  const isHalf =
    sameShape(part.shape, layer.shape.with(-1, half)) && steps.every((step) => step === 1);
  return isHalf && (start === 0 || start === half) ? start : undefined;
}

/** After the first, an operand has a last axis for the columns, or else one number for a whole row. */
function halfOf(layer: Value, start: number): Value {
  const columns = sizeOf(layer, -1) as number;
  const operands = layer.operands.map((x, at) =>
    at > 0 && sizeOf(x, -1) === columns ? narrow(x, x.shape.length - 1, start, columns / 2) : x,
  );
  const shape = layer.shape.with(-1, columns / 2);
  return madeBy(layer.origin, () => make(layer.operation, operands, layer.dtype, shape));
}
