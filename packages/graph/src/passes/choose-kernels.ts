import type { DenseKernel, Kernel, Kernels } from '@tensorport/core';
import { type Dim, exact } from '../ir/dim.js';
import { convert } from '../ir/elementwise.js';
import { decompose } from '../ir/fused.js';
import { callKernel, type KernelOperand } from '../ir/kernel.js';
import { broadcast, pad, reshape, transpose } from '../ir/layout.js';
import { scalar } from '../ir/literal.js';
import { reduce } from '../ir/reduce.js';
import { is, operand, type Sliding, sizeOf, type Value } from '../ir/value.js';
import type { Rule } from '../ir/walk.js';
import { operandsOf } from './patterns.js';

/** Gives each fused value to a kernel of the client's, or else decomposes it. */
export function chooseKernels({ dense, denseInt8, normalization }: Kernels): Rule {
  return (value) => {
    if (is(value, 'normalization') && normalization) return callNormalization(value, normalization);
    if (is(value, 'dense') && dense && value.dtype === 'float32') {
      const [x, weights, bias] = value.operands as [Value, Value, Value?];
      if (!weights.shape.includes(0))
        return callDense(value, dense, { x, weights, bias, ...value.operation });
    }
    if (is(value, 'integerDense') && denseInt8 && !operand(value, 2).shape.includes(0)) {
      return callIntegerDense(value, denseInt8);
    }
    return decompose(value);
  };
}

interface Layer {
  readonly x: Value;
  readonly weights: Value;
  readonly bias: Value | undefined;
  readonly activation: string;
  readonly sliding?: Sliding | undefined;
  /** The operands after the bias, for rows of this shape. */
  readonly extras?: (rows: readonly Dim[]) => KernelOperand[];
}

function callDense({ dtype, shape }: Value, kernel: DenseKernel, layer: Layer): Value {
  const { weights, bias, sliding, extras } = layer;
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
      perColumn(bias ?? scalar('float32', 0), columns, kernel),
      ...(extras?.(rows) ?? []),
    ],
    attributes: {
      activation: { int32: kernel.activations[layer.activation] as number },
      sizes: perAxis(weights.shape.slice(0, -2)),
      strides: perAxis(sliding?.strides),
      dilations: perAxis(sliding?.dilations),
    },
    result: { dtype, shape: [...rows, columns] },
    products: 1,
  });
  return reshape(result, shape);
}

function callIntegerDense(value: Value<'integerDense'>, kernel: DenseKernel): Value {
  const one = scalar('float32', 1);
  const [x, zero, weights, rowScales = one, columnScales = one, bias] = value.operands as [
    Value,
    Value,
    Value,
    Value?,
    Value?,
    Value?,
  ];
  const columns = sizeOf(weights, 1) as number;
  const extras = (rows: readonly Dim[]): KernelOperand[] => [
    perColumn(reduce(convert(weights, 'int32'), 'add', [0]), columns, kernel),
    perColumn(columnScales, columns, kernel),
    ...[zero, rowScales].map((column) => ({ batched: perRow(column, rows) })),
  ];
  return callDense(value, kernel, { x, weights, bias, extras, ...value.operation });
}

function perRow(column: Value, rows: readonly Dim[]): Value {
  return broadcast(reshape(column, column.shape.slice(0, -1)), rows);
}

function perColumn(vector: Value, columns: number, { panelWidth }: DenseKernel): KernelOperand {
  return { shared: roundedUp(broadcast(vector, [columns]), 0, panelWidth) };
}

/** It is written in primitives on weights alone, so it is done once, on the device. */
function packed(weights: Value, { weightDType, panelWidth, depthPerStep }: DenseKernel): Value {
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
  const zeros = x.shape.map(() => 0);
  const spare = (unit - (exact(sizeOf(x, axis)) % unit)) % unit;
  return pad(x, scalar(x.dtype, 0), zeros, zeros.with(axis, spare));
}

function callNormalization(value: Value<'normalization'>, kernel: Kernel): Value {
  const [input, scale, bias] = value.operands as [Value, Value, Value?];
  const { epsilon, centers } = value.operation;
  const sum = operandsOf(input, 'add');
  const [x, ...residual] = sum?.every((term) => !is(term, 'broadcast')) ? sum : [input];
  return callKernel(kernel, {
    operands: [
      { batched: x },
      { valid: value.shape.slice(0, -1) },
      { shared: scale },
      { shared: bias ?? broadcast(scalar('float32', 0), scale.shape) },
      ...residual.map((batched) => ({ batched })),
    ],
    attributes: { epsilon, centers },
    result: value,
    products: 0,
  });
}
