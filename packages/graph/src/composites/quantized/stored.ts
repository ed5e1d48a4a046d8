// Reads the integers, the scales and the zero points back out of weights that a model dequantizes.

import { isNumber, product } from '../../ir/dim.js';
import { convert, subtract } from '../../ir/elementwise.js';
import { decode, elementsOf } from '../../ir/literal.js';
import { is, isInteger, make, operand, sizeOf, type Value } from '../../ir/value.js';
import { operandsOf } from '../patterns.js';

/** Element `i` along `axis` has number `floor(i / run) % length` of a list. */
interface Spread {
  readonly numbers: readonly number[];
  /** It means nothing if there is one number. */
  readonly axis: number;
  readonly run: number;
}

/** `(integers - zero) * scales`. */
export interface Stored {
  readonly integers: Value;
  readonly zero: number;
  readonly scales: Spread;
}

/** The elements of a literal or a weight. */
export function numbersIn(value: Value): readonly number[] | undefined {
  const elements = is(value, 'weight') ? decode(value.operation.weight) : elementsOf(value);
  return elements?.every(isNumber) ? elements : undefined;
}

/** The one number that all of these are. */
export function soleNumber(numbers: readonly number[] | undefined): number | undefined {
  return numbers?.every((number) => number === numbers[0]) ? numbers[0] : undefined;
}

/** What a fixed float32 is made of, if it has one zero point, and has since only been rearranged. */
export function storedBehind(value: Value): Stored | undefined {
  if (!value.isFixed || value.dtype !== 'float32') return undefined;
  if (is(value, 'transpose') || is(value, 'reshape') || is(value, 'slice')) {
    const source = storedBehind(operand(value));
    const scales = source && rearranged(source.scales, value);
    if (!source || !scales) return undefined;
    const integers = make(value.operation, [source.integers], source.integers.dtype, value.shape);
    return { ...source, integers, scales };
  }
  const [centered, factor] = operandsOf(value, 'multiply') ?? [];
  if (!centered || !factor) return undefined;
  const [real, middle] = operandsOf(centered, 'subtract') ?? [centered];
  if (!is(real, 'convert') || !isInteger(operand(real).dtype)) return undefined;
  const [scales, zero] = [spreadIn(factor), middle ? soleNumber(spreadIn(middle)?.numbers) : 0];
  const isWhole = zero !== undefined && Number.isInteger(zero);
  return scales && isWhole ? { integers: operand(real), zero, scales } : undefined;
}

/** A scale for each place on the last axis, if they are the same along the others. */
export function columnScales({ integers, scales }: Stored): number[] | undefined {
  const { numbers, axis, run } = scales;
  if (numbers.length > 1 && axis !== integers.shape.length - 1) return undefined;
  const length = sizeOf(integers, -1) as number;
  return Array.from(
    { length },
    (_, at) => numbers[Math.floor(at / run) % numbers.length] as number,
  );
}

/** int8 or uint8 less their zero point as int8, if that is the middle of their range. */
export function symmetric(integers: Value, zero: number | undefined): Value | undefined {
  if (integers.dtype === 'int8' && zero === 0) return integers;
  if (integers.dtype !== 'uint8' || zero !== 128) return undefined;
  return convert(subtract(convert(integers, 'int32'), zero), 'int8');
}

function spreadIn(value: Value): Spread | undefined {
  if (is(value, 'convert') && isInteger(operand(value).dtype) && value.dtype === 'float32') {
    return spreadIn(operand(value));
  }
  const isRepeat = is(value, 'broadcast');
  if ((isRepeat ? operand(value) : value).shape.length > 1 && !is(value, 'literal'))
    return undefined;
  const numbers = numbersIn(isRepeat ? operand(value) : value);
  const sole = soleNumber(numbers);
  if (sole !== undefined) return { numbers: [sole], axis: 0, run: 1 };
  if (!numbers || (!isRepeat && value.shape.length > 1)) return undefined;
  return { numbers, axis: isRepeat ? (value.operation.axes[0] as number) : 0, run: 1 };
}

/** The spread over `value`, from that over its operand. */
function rearranged(spread: Spread, value: Value): Spread | undefined {
  const { numbers, axis, run } = spread;
  if (numbers.length === 1) return spread;
  if (is(value, 'transpose')) return { ...spread, axis: value.operation.permutation.indexOf(axis) };
  if (is(value, 'slice')) {
    const isWhole = value.shape[axis] === operand(value).shape[axis];
    return isWhole && value.operation.steps[axis] === 1 ? spread : undefined;
  }
  const strideOf = (x: Value, own: number): number => product(x.shape.slice(own + 1)) as number;
  const stride = run * strideOf(operand(value), axis);
  for (const [own, size] of (value.shape as readonly number[]).entries()) {
    const within = stride / strideOf(value, own);
    const holdsCycles = Number.isInteger(within) && size % (within * numbers.length) === 0;
    if (holdsCycles) return { numbers, axis: own, run: within };
  }
  return undefined;
}
