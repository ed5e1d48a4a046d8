// Products and convolutions with fixed weights, in floats and in 8-bit integers, and what follows them.

import type { DenseKernel, Kernels } from '@tensorport/core';
import { type Dim, exact, same } from '../ir/dim.js';
import { add, convert, maximum, minimum, multiply, subtract } from '../ir/elementwise.js';
import { plainGelu } from '../ir/error-function.js';
import { integerConvolution, integerDot } from '../ir/integer-dot.js';
import { callKernel, callStep, type KernelOperand } from '../ir/kernel.js';
import { broadcast, reshape, transpose, withZeros } from '../ir/layout.js';
import { scalar, splatOf } from '../ir/literal.js';
import { dot, reduce } from '../ir/reduce.js';
import {
  axesFrom,
  is,
  make,
  type Operation,
  operand,
  type Sliding,
  sizeOf,
  type Value,
} from '../ir/value.js';
import { conv, slide } from '../ir/window.js';
import { Composite } from './composite.js';
import { unpadded } from './unpadded.js';

/** What a layer applies last. */
export type Activation = 'none' | 'relu' | 'relu6' | 'gelu';

const ACTIVATIONS: Readonly<Record<Activation, (x: Value) => Value>> = {
  none: (x) => x,
  relu: (x) => maximum(x, 0),
  relu6: (x) => minimum(maximum(x, 0), 6),
  gelu: plainGelu,
};

interface Dense {
  readonly activation: Activation;
  readonly sliding?: Sliding;
  /** Set for a convolution with several. */
  readonly groups?: number;
}

type DenseOperands = [x: Value, weights: Value, bias?: Value, residual?: Value];

/**
 * `activation(product + bias + residual)`, where the product is a `dot` with a matrix, or a `conv`. It has
 * a vector of biases and then a residual once it has drawn them in.
 */
export const DENSE = new Composite<Dense>({
  expand(node, { activation, sliding, groups = 1 }) {
    const [x, weights, bias, residual] = node.operands as DenseOperands;
    const product = sliding ? conv(x, weights, groups, sliding) : dot(x, weights);
    return finish(product, [bias, residual], activation);
  },

  call(node, attributes, { kernels }) {
    const [, weights, bias, residual] = node.operands as DenseOperands;
    if (node.dtype !== 'float32' || weights.shape.includes(0)) return undefined;
    const { groups, sliding } = attributes;
    if (!groups) {
      const kernel = kernels.dense;
      if (!kernel) return undefined;
      const layer = { ...unpadded(node, kernel), weights, bias, residual, ...attributes };
      return callDense(node, kernel, layer);
    }
    const kernel = groupedKernelOf(weights, groups, kernels);
    if (!kernel) return undefined;
    const { x, before } = unpadded(node, kernel);
    const biases = broadcast(bias ?? scalar('float32', 0), [sizeOf(weights, -1)]);
    const activation = kernel.activations[attributes.activation] as number;
    return callStep(
      kernel,
      [x, weights, biases],
      { ...sliding, groups, activation, ...(before && { before }) },
      node,
      1,
    );
  },
});

interface IntegerDense extends Omit<Dense, 'groups'> {
  /** Set if the weights have zero points. Only steps take such a layer. */
  readonly isShifted?: true;
}

/** The operands of an integer layer by name. The last axis of `totals` and `rows` has a size of 1. */
interface IntegerOperands
  extends Record<'x' | 'zero' | 'weights', Value>,
    Record<'totals' | 'zeros' | 'rows' | 'columns' | 'bias', Value | undefined> {}

function integerOperands({ operands }: Value, { isShifted }: IntegerDense): IntegerOperands {
  const [x, zero, weights, ...rest] = operands as [Value, Value, Value, ...Value[]];
  const [totals, zeros] = rest.splice(0, isShifted ? 2 : 0);
  const [rows, columns, bias] = rest;
  return { x, zero, weights, totals, zeros, rows, columns, bias };
}

/**
 * The node of `integerDense`. If it `isShifted`, its operands go on with a total for each row and a vector
 * of zero points, whose product it takes off. Once it is float32 it is `activation(product * scales + bias)`,
 * and they go on with a scale that broadcasts to the rows, a vector of scales and perhaps one of biases.
 */
export const INTEGER_DENSE = new Composite<IntegerDense>({
  expand(node, attributes) {
    const { activation, sliding } = attributes;
    const { x, zero, weights, totals, zeros, rows, columns, bias } = integerOperands(
      node,
      attributes,
    );
    const product = sliding
      ? integerConvolution(x, zero, weights, sliding)
      : integerDot(x, zero, weights);
    const sums = totals && zeros ? subtract(product, multiply(totals, zeros)) : product;
    if (!rows || !columns) return sums;
    return finish(multiply(convert(sums, 'float32'), multiply(rows, columns)), [bias], activation);
  },

  call: (node, attributes, { kernels: { denseInt8: kernel }, takesSteps }) =>
    kernel && !operand(node, 2).shape.includes(0)
      ? callIntegerDense(node, kernel, attributes, takesSteps)
      : undefined,
});

/** Finds a product or a convolution with fixed weights. */
export function matchDense(value: Value, kernels: Kernels): Value | undefined {
  const [x, weights] = value.operands;
  if (!weights?.isFixed || x?.isFixed) return undefined;
  if (is(value, 'dot') && weights.shape.length === 2) {
    return DENSE.make({ activation: 'none' }, value.operands, value);
  }
  if (!is(value, 'conv')) return undefined;
  const { groups, strides, dilations } = value.operation;
  if (groups > 1 && !groupedKernelOf(weights, groups, kernels)) return undefined;
  const attributes = { sliding: { strides, dilations }, ...(groups > 1 && { groups }) };
  return DENSE.make({ activation: 'none', ...attributes }, value.operands, value);
}

function groupedKernelOf(weights: Value, groups: number, kernels: Kernels): Kernels['grouped'] {
  const isOneEach = same(sizeOf(weights, -2), 1) && same(sizeOf(weights, -1), groups);
  return isOneEach ? kernels.depthwise : kernels.grouped;
}

/** What the kernel that would take a layer can draw into it. With none, the layer expands. */
export function tailOf(
  layer: Value,
  kernels: Kernels,
): Pick<DenseKernel, 'activations' | 'adds'> | undefined {
  if (INTEGER_DENSE.attributesOf(layer))
    return kernels.denseInt8 && { ...kernels.denseInt8, adds: false };
  const attributes = DENSE.attributesOf(layer);
  if (!attributes?.groups) return attributes && kernels.dense;
  return groupedKernelOf(operand(layer, 1), attributes.groups, kernels);
}

/** `integerDot` with a matrix, or with `sliding` an `integerConvolution`. */
export function integerDense(x: Value, zero: Value, weights: Value, sliding?: Sliding): Value {
  const places = sliding && slide(x.shape.slice(1, -1), weights.shape.slice(0, -2), sliding);
  const shape = [
    ...(places ? [sizeOf(x, 0), ...places] : x.shape.slice(0, -1)),
    sizeOf(weights, -1),
  ];
  return INTEGER_DENSE.make(
    { activation: 'none', ...(sliding && { sliding }) },
    [x, zero, weights],
    { dtype: 'int32', shape },
  );
}

/**
 * `x * factor + shift` inside an operator whose order of arithmetic is open, so that both steps may
 * fold into the weights and the bias of the layer that gives `x`.
 */
export function foldableAffine(x: Value, factor: Value, shift: Value): Value {
  const foldable = ({ operation, operands, dtype, shape }: Value): Value =>
    make({ ...operation, mayFold: true } as Operation, operands, dtype, shape);
  return foldable(add(foldable(multiply(x, factor)), shift));
}

function finish(
  product: Value,
  terms: readonly (Value | undefined)[],
  activation: Activation,
): Value {
  return ACTIVATIONS[activation](terms.filter((term) => term !== undefined).reduce(add, product));
}

interface Layer {
  readonly x: Value;
  /** The zeros before `x` along each axis of space. The result's shape says how many follow. */
  readonly before?: readonly Dim[];
  readonly weights: Value;
  readonly bias: Value | undefined;
  readonly residual?: Value | undefined;
  readonly activation: Activation;
  readonly sliding?: Sliding | undefined;
  readonly isShifted?: true;
  /** The operands after the bias, for rows of this shape. */
  readonly extras?: (rows: readonly Dim[]) => KernelOperand[];
}

function callDense({ dtype, shape }: Value, kernel: DenseKernel, layer: Layer): Value {
  const { before, weights, bias, residual, sliding, extras } = layer;
  const x = layer.x.shape.length > 1 ? layer.x : reshape(layer.x, [1, ...layer.x.shape]);
  const rows = shape.length > 1 ? shape.slice(0, -1) : [1];
  const columns = sizeOf(weights, -1) as number;
  const perAxis = (list: readonly Dim[] | undefined): number[] =>
    (sliding && list ? [1, ...list] : rows.map(() => 1)) as number[];
  const input = reshape(x, x.shape.with(-1, sizeOf(weights, -2)));
  const result = callKernel(kernel, {
    operands: [
      { batched: roundedUp(convert(input, kernel.dtype), -1, kernel.depthPerStep) },
      { valid: rows },
      { shared: packed(weights, kernel) },
      { shared: perColumn(bias ?? scalar('float32', 0), columns, kernel) },
      ...(extras?.(rows) ?? []),
      ...(residual ? [{ batched: reshape(residual, [...rows, columns]) }] : []),
    ],
    attributes: {
      activation: { int32: kernel.activations[layer.activation] as number },
      sizes: perAxis(weights.shape.slice(0, -2)),
      strides: perAxis(sliding?.strides),
      dilations: perAxis(sliding?.dilations),
      ...(layer.isShifted && { shifted: true }),
      ...(residual && { residual: true }),
      ...(before && { before: [0, ...before] }),
    },
    result: { dtype, shape: [...rows, columns] },
    products: 1,
  });
  return reshape(result, shape);
}

function callIntegerDense(
  value: Value,
  kernel: DenseKernel,
  attributes: IntegerDense,
  takesSteps: boolean,
): Value {
  const one = scalar('float32', 1);
  const { x, zero, weights, bias, totals, zeros, ...scales } = integerOperands(value, attributes);
  const columns = sizeOf(weights, -1) as number;
  const columnSums = reduce(
    convert(weights, 'int32'),
    'add',
    axesFrom(0, weights.shape.length - 1),
  );
  const extras = (rows: readonly Dim[]): KernelOperand[] => [
    { shared: perColumn(columnSums, columns, kernel) },
    { shared: perColumn(scales.columns ?? one, columns, kernel) },
    ...[zero, scales.rows ?? one].map((column) => {
      const isScalar = takesSteps && column.shape.every((size) => size === 1);
      return { batched: isScalar ? reshape(column, []) : perRow(column, rows) };
    }),
    ...(totals && zeros
      ? [{ batched: perRow(totals, rows) }, { shared: perColumn(zeros, columns, kernel) }]
      : []),
  ];
  return callDense(value, kernel, { x, weights, bias, extras, ...attributes });
}

function perRow(column: Value, rows: readonly Dim[]): Value {
  return broadcast(reshape(column, column.shape.slice(0, -1)), rows);
}

/** A vector with an element for each column of whole panels. */
export function perColumn(vector: Value, columns: number, { panelWidth }: DenseKernel): Value {
  const length = Math.ceil(columns / panelWidth) * panelWidth;
  const splat = splatOf(vector);
  if (splat !== undefined) return broadcast(scalar(vector.dtype, splat), [length]);
  return roundedUp(broadcast(vector, [columns]), 0, panelWidth);
}

/** It is written in primitives on weights alone, so it is done once, on the device. */
export function packed(
  weights: Value,
  { weightDType, panelWidth, depthPerStep }: DenseKernel,
): Value {
  const whole = roundedUp(
    roundedUp(convert(weights, weightDType), -2, depthPerStep),
    -1,
    panelWidth,
  );
  const sizes = whole.shape as number[];
  const steps = sizes.slice(0, -1).reduce((count, size) => count * size) / depthPerStep;
  const panels = (sizes.at(-1) as number) / panelWidth;
  return transpose(reshape(whole, [steps, depthPerStep, panels, panelWidth]), [2, 0, 3, 1]);
}

/** With zeros at the end of an axis, up to a multiple of `unit`. */
function roundedUp(x: Value, axis: number, unit: number): Value {
  const spare = (unit - (exact(sizeOf(x, axis)) % unit)) % unit;
  return withZeros(x, axis, 0, spare);
}
