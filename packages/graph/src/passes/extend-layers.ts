// Draws what follows a layer into it: a scale and a shift for each column, a residual, and an activation.
// Each must fill a place that the layer has free, since merging two would round or overflow otherwise
// than the model does. Only a batch normalization folds into the weights and the bias that are there.

import type { Kernels } from '@tensorport/core';
import { type Activation, DENSE, INTEGER_DENSE, tailOf } from '../composites/dense.js';
import { GELU } from '../composites/gelu.js';
import { NORMALIZATION } from '../composites/normalization.js';
import { asRow, compact, eitherWay, operandsOf } from '../composites/patterns.js';
import { add, multiply } from '../ir/elementwise.js';
import { broadcast } from '../ir/layout.js';
import { scalar, splatOf } from '../ir/literal.js';
import { is, madeBy, make, operand, sizeOf, type Value } from '../ir/value.js';
import type { Rule } from '../ir/walk.js';

/** Where a layer has the operand that a scale folds into. Its bias comes next, and last. */
function placeOfScale(layer: Value): number | undefined {
  const integer = INTEGER_DENSE.attributesOf(layer);
  if (integer) return integer.isShifted ? 6 : 4;
  return DENSE.attributesOf(layer) || NORMALIZATION.attributesOf(layer) ? 1 : undefined;
}

function placeOfRowScale(integerLayer: Value): number {
  return (placeOfScale(integerLayer) as number) - 1;
}

function activationOf(layer: Value): Activation | undefined {
  return (DENSE.attributesOf(layer) ?? INTEGER_DENSE.attributesOf(layer))?.activation;
}

export function extendLayers(kernels: Kernels): Rule {
  return (value, isSoleUse) => {
    if (value.dtype === 'int32' && kernels.codeTotals) return withZeroPoints(value, isSoleUse);
    if (value.dtype !== 'float32') return undefined;
    // A layer whose result is also read elsewhere would be computed twice.
    const isLayer = (x: Value): boolean => placeOfScale(x) !== undefined && isSoleUse(x);
    const [a, b] = value.operands;
    const draw = (layer: Value | undefined, other: Value | undefined): Value | undefined => {
      if (!layer || !isLayer(layer)) return undefined;
      return madeBy(
        layer.origin,
        () => activated(layer, value, other, kernels) ?? extended(layer, value, other, kernels),
      );
    };
    return draw(a, b) ?? draw(b, a);
  };
}

/** `layer` with the activation that `value` applies to it, and perhaps to `other`. */
function activated(
  layer: Value,
  value: Value,
  other: Value | undefined,
  kernels: Kernels,
): Value | undefined {
  const earlier = activationOf(layer);
  const isBound = (name: 'maximum' | 'minimum', bound: number): boolean =>
    !!other && !!operandsOf(value, name) && splatOf(other) === bound;
  let activation: Activation;
  if (earlier === 'none' && GELU.attributesOf(value)) activation = 'gelu';
  else if (earlier === 'none' && isBound('maximum', 0)) activation = 'relu';
  else if (earlier === 'relu' && isBound('minimum', 6)) activation = 'relu6';
  else return undefined;
  const known = tailOf(layer, kernels)?.activations;
  if (!is(layer, 'composite') || (known && !(activation in known))) return undefined;
  const attributes = { ...layer.operation.attributes, activation };
  return make({ ...layer.operation, attributes }, layer.operands, layer.dtype, layer.shape);
}

/** `layer` with the arithmetic that `value` does on it and `other`. */
function extended(
  layer: Value,
  value: Value,
  other: Value | undefined,
  kernels: Kernels,
): Value | undefined {
  const hasResidual = layer.operands.length > (placeOfScale(layer) as number) + 2;
  if (hasResidual || (activationOf(layer) ?? 'none') !== 'none') return undefined;
  if (is(value, 'convert')) return inFloats(layer);
  const isSum = operandsOf(value, 'add');
  if (!other || !is(value, 'elementwise') || !(isSum || operandsOf(value, 'multiply')))
    return undefined;
  const isFree = value.operation.mayFold || (isSum ? lacksBias : lacksScale)(layer);
  const row = isFree && asRow(other);
  if (row) return (isSum ? shifted : scaled)(layer, row);
  if (!isSum) return scaledByRow(layer, other);
  // A kernel would have to copy these first.
  const isStrided = is(other, 'broadcast') || is(other, 'transpose');
  return tailOf(layer, kernels)?.adds && !isStrided ? withResidual(layer, other) : undefined;
}

function withResidual(layer: Value, residual: Value): Value {
  const [x, weights, bias = scalar('float32', 0)] = layer.operands as [Value, Value, Value?];
  return withOperands(layer, [x, weights, bias, residual]);
}

function lacksBias(layer: Value): boolean {
  return layer.operands.length <= (placeOfScale(layer) as number) + 1;
}

/** A dense layer has no scale but its weights. */
function lacksScale(layer: Value): boolean {
  const scales = layer.operands.slice(
    INTEGER_DENSE.attributesOf(layer) ? placeOfRowScale(layer) : 1,
  );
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
  const times = (x: Value): Value =>
    splatOf(x) === 1 && x.shape.length === 1 ? row : multiply(x, row);
  return withOperands(
    layer,
    layer.operands.map((x, at) => (at < first ? x : times(x))),
  );
}

/** An integer layer less each row's total times the zero point of each column's weights. */
function withZeroPoints(value: Value, isSoleUse: (x: Value) => boolean): Value | undefined {
  const [layer, excess] = operandsOf(value, 'subtract') ?? [];
  const attributes = INTEGER_DENSE.attributesOf(layer);
  if (!layer || !excess || !attributes || attributes.isShifted || !isSoleUse(layer))
    return undefined;
  return eitherWay(operandsOf(excess, 'multiply'), (column, row) => {
    const [totals, zeros] = [compact(column), asRow(row)];
    if (!zeros || sizeOf(totals, -1) !== 1) return undefined;
    const operands = [...layer.operands, totals, zeros];
    return madeBy(layer.origin, () =>
      INTEGER_DENSE.make({ ...attributes, isShifted: true }, operands, layer),
    );
  });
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
    return withOperands(target, target.operands.with(placeOfRowScale(target), column));
  };
  return (
    eitherWay(operandsOf(source, 'multiply'), (part, other) => {
      const row = asRow(whole(other));
      return row && byRow(scaled(layer, row), part);
    }) ?? byRow(layer, source)
  );
}
