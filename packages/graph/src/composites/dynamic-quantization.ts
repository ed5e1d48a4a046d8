// Codes whose scale is found in each run, and the sums of their rows.

import type { Kernels } from '@tensorport/core';
import {
  add,
  convert,
  divide,
  elementwise,
  equal,
  maximum,
  minimum,
  select,
  subtract,
} from '../ir/elementwise.js';
import { callStep, callStepForSeveral } from '../ir/kernel.js';
import { reshape, transpose } from '../ir/layout.js';
import { reduce } from '../ir/reduce.js';
import { axesFrom, is, operand, type Value } from '../ir/value.js';
import type { Rule } from '../ir/walk.js';
import { Composite } from './composite.js';
import { compact, operandsOf } from './patterns.js';

type Quantized = [codes: Value, scale: Value, zero: Value];

const GREATEST_CODE = 255;

/** Its zero point is int32, as a product takes it. */
const QUANTIZATION = new Composite<object, Quantized>({
  expand: (node) => plainQuantization(operand(node)),
  call: (node, _, { kernels: { dynamicQuantization: kernel } }) =>
    kernel && (callStepForSeveral(kernel, {}, node) as Quantized),
});

/** The sum of each row of uint8 codes less their one int32 zero point. */
const CODE_TOTALS = new Composite<object>({
  expand(node) {
    const [codes, zero] = node.operands as [Value, Value];
    return reduce(subtract(convert(codes, 'int32'), zero), 'add', [codes.shape.length - 1]);
  },
  call: (node, _, { kernels: { codeTotals: kernel } }) =>
    kernel && callStep(kernel, node.operands, {}, node),
});

/** Float32 as uint8 codes, with the scale and the uint8 zero point that just cover `x` and 0. */
export function dynamicQuantization(x: Value): Quantized {
  const [codes, scale, zero] = x.isFixed ? plainQuantization(x) : quantized(x);
  return [codes, scale, convert(zero, 'uint8')];
}

function quantized(x: Value): Quantized {
  return QUANTIZATION.makeSeveral(
    {},
    [x],
    [
      { dtype: 'uint8', shape: x.shape },
      { dtype: 'float32', shape: [] },
      { dtype: 'int32', shape: [] },
    ],
  );
}

function plainQuantization(x: Value): Quantized {
  const axes = axesFrom(0, x.shape.length);
  const least = minimum(reduce(x, 'minimum', axes), 0);
  const range = subtract(maximum(reduce(x, 'maximum', axes), 0), least);
  const scale = select(equal(range, 0), 1, divide(range, GREATEST_CODE));
  const stepsIn = (real: Value): Value => elementwise('round', divide(real, scale));
  // NaN gets the code 0.
  const held = (code: Value): Value => convert(minimum(maximum(code, 0), GREATEST_CODE), 'int32');
  const zero = held(stepsIn(elementwise('negate', least)));
  return [convert(held(add(stepsIn(x), convert(zero, 'float32'))), 'uint8'), scale, zero];
}

/** Quantizes what a transpose is made from, and then transposes the codes. */
export function quantizeFirst(): Rule {
  const moved = new Map<Value, Quantized>();
  return (value) => {
    if (!is(value, 'result') || !QUANTIZATION.attributesOf(operand(value))) return undefined;
    const node = operand(value);
    const x = operand(node);
    if (!is(x, 'transpose')) return undefined;
    const results = moved.get(node) ?? quantized(operand(x));
    moved.set(node, results);
    const { index } = value.operation;
    return index === 0 ? transpose(results[0], x.operation.permutation) : results[index];
  };
}

/** Finds a zero point that has gone to uint8 and back, and the totals of rows of codes. */
export function matchCodes(value: Value, kernels: Kernels): Value | undefined {
  if (value.dtype !== 'int32' || value.isFixed) return undefined;
  const [source] = value.operands;
  if (is(value, 'convert') && is(source, 'convert') && source.dtype === 'uint8') {
    const zero = operand(source);
    const isZeroPoint = is(zero, 'result') && QUANTIZATION.attributesOf(operand(zero));
    return isZeroPoint && zero.dtype === 'int32' ? zero : undefined;
  }
  if (!kernels.codeTotals || !is(value, 'reduce') || !source) return undefined;
  const { reducer, axes } = value.operation;
  const [wide, zeros] = operandsOf(source, 'subtract') ?? [];
  const isAlongRows = reducer === 'add' && axes.join() === `${source.shape.length - 1}`;
  if (!isAlongRows || !zeros || !is(wide, 'convert') || operand(wide).dtype !== 'uint8')
    return undefined;
  const zero = compact(zeros);
  if (zero.shape.some((size) => size !== 1)) return undefined;
  return CODE_TOTALS.make({}, [operand(wide), reshape(zero, [])], value);
}
