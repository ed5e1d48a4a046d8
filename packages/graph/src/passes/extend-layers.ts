// Draws what follows a layer into it: a scale and a shift for each column, and then an activation.
// Each must fill a place that the layer has free, since merging two would round or overflow otherwise
// than the model does. Only a batch normalization folds into the weights and the bias that are there.

import { type Activation, DENSE, INTEGER_DENSE } from '../composites/dense.js';
import { GELU } from '../composites/gelu.js';
import { NORMALIZATION } from '../composites/normalization.js';
import { asRow, compact, eitherWay, operandsOf } from '../composites/patterns.js';
import { add, multiply } from '../ir/elementwise.js';
import { broadcast } from '../ir/layout.js';
import { scalar, splatOf } from '../ir/literal.js';
import { is, make, operand, sizeOf, type Value } from '../ir/value.js';
import type { Rule } from '../ir/walk.js';

/** Where a layer has the operand that a scale folds into. Its bias comes next, and last. */
function placeOfScale(layer: Value): number | undefined {
  if (INTEGER_DENSE.attributesOf(layer)) return 4;
  return DENSE.attributesOf(layer) || NORMALIZATION.attributesOf(layer) ? 1 : undefined;
}

function activationOf(layer: Value): Activation | undefined {
  return (DENSE.attributesOf(layer) ?? INTEGER_DENSE.attributesOf(layer))?.activation;
}

export const extendLayers: Rule = (value, isSoleUse) => {
  if (value.dtype !== 'float32' || !value.operands.some((x) => is(x, 'composite')))
    return undefined;
  // A layer whose result is also read elsewhere would be computed twice.
  const isOpen = (layer: Value): boolean =>
    placeOfScale(layer) !== undefined &&
    (activationOf(layer) ?? 'none') === 'none' &&
    isSoleUse(layer);
  const mayFold = is(value, 'elementwise') && value.operation.mayFold;
  const withRow =
    (fold: (layer: Value, row: Value) => Value, isFree: (layer: Value) => boolean) =>
    (layer: Value, other: Value): Value | undefined => {
      const row = isOpen(layer) && (mayFold || isFree(layer)) && asRow(other);
      return row ? fold(layer, row) : undefined;
    };
  const activated = (layer: Value, activation: Activation): Value | undefined => {
    if (!is(layer, 'composite') || !isOpen(layer) || !activationOf(layer)) return undefined;
    const attributes = { ...layer.operation.attributes, activation };
    return make({ ...layer.operation, attributes }, layer.operands, layer.dtype, layer.shape);
  };

  if (GELU.attributesOf(value)) return activated(operand(value), 'gelu');
  if (is(value, 'convert')) return isSoleUse(operand(value)) ? inFloats(operand(value)) : undefined;
  return (
    eitherWay(operandsOf(value, 'add'), withRow(shifted, lacksBias)) ??
    eitherWay(
      operandsOf(value, 'multiply'),
      (layer, factor) =>
        withRow(scaled, lacksScale)(layer, factor) ??
        (isOpen(layer) ? scaledByRow(layer, factor) : undefined),
    ) ??
    eitherWay(operandsOf(value, 'maximum'), (layer, floor) =>
      splatOf(floor) === 0 ? activated(layer, 'relu') : undefined,
    )
  );
};

function lacksBias(layer: Value): boolean {
  return layer.operands.length <= (placeOfScale(layer) as number) + 1;
}

/** A dense layer has no scale but its weights. */
function lacksScale(layer: Value): boolean {
  const scales = layer.operands.slice(INTEGER_DENSE.attributesOf(layer) ? 3 : 1);
  return !DENSE.attributesOf(layer) && lacksBias(layer) && scales.every((x) => splatOf(x) === 1);
}

function withOperands({ operation, shape }: Value, operands: readonly Value[]): Value {
  return make(operation, operands, 'float32', shape);
}

function shifted(layer: Value, row: Value): Value {
  const at = (placeOfScale(layer) as number) + 1;
  const bias = layer.operands[at];
  return withOperands(layer, [...layer.operands.slice(0, at), bias ? add(bias, row) : row]);
}

function scaled(layer: Value, row: Value): Value {
  const first = placeOfScale(layer) as number;
  return withOperands(
    layer,
    layer.operands.map((x, at) => (at < first ? x : multiply(x, row))),
  );
}

function inFloats(layer: Value): Value | undefined {
  if (!INTEGER_DENSE.attributesOf(layer) || layer.dtype !== 'int32') return undefined;
  const one = scalar('float32', 1);
  return withOperands(layer, [...layer.operands, one, broadcast(one, [sizeOf(layer, -1)])]);
}

/** A dynamically quantized layer's scale: one number from this run, times a fixed one for each column. */
function scaledByRow(layer: Value, factor: Value): Value | undefined {
  if (!INTEGER_DENSE.attributesOf(layer) || !lacksScale(layer)) return undefined;
  const source = is(factor, 'broadcast') ? operand(factor) : factor;
  const whole = (part: Value): Value =>
    is(factor, 'broadcast') ? broadcast(part, factor.shape, factor.operation.axes) : part;
  const byRow = (target: Value, part: Value): Value | undefined => {
    const column = compact(whole(part));
    if (sizeOf(column, -1) !== 1) return undefined;
    return withOperands(target, target.operands.with(3, multiply(operand(target, 3), column)));
  };
  return (
    byRow(layer, source) ??
    eitherWay(operandsOf(source, 'multiply'), (part, other) => {
      const row = asRow(whole(other));
      return row && byRow(scaled(layer, row), part);
    })
  );
}
