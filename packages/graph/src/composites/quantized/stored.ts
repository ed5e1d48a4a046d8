// Reads the integers, the scales and the zero points back out of weights that a model dequantizes.

import { isNumber, product } from '../../ir/dim.js';
import { decode, elementsOf } from '../../ir/literal.js';
import { axesFrom, is, isInteger, make, operand, sizeOf, type Value } from '../../ir/value.js';
import { operandsOf } from '../patterns.js';

/** Element `i` along `axis` has number `floor(i / run) % length` of a list. */
interface Spread {
  readonly numbers: readonly number[];
  /** It means nothing if there is one number. */
  readonly axis: number;
  readonly run: number;
}

/** `(integers - zeros) * scales`. */
export interface Stored {
  readonly integers: Value;
  readonly zeros: Spread;
  readonly scales: Spread;
}

/** The elements of a literal or a weight. */
export function numbersIn(value: Value): readonly number[] | undefined {
  const elements = is(value, 'weight') ? decode(value.operation.weight) : elementsOf(value);
  return elements?.every(isNumber) ? elements : undefined;
}

/** The one number that all of these are. */
function soleNumber(numbers: readonly number[] | undefined): number | undefined {
  return numbers?.every((number) => number === numbers[0]) ? numbers[0] : undefined;
}

/** What a fixed float32 is made of, if it has since only been rearranged. */
export function storedBehind(value: Value): Stored | undefined {
  if (!value.isFixed || value.dtype !== 'float32') return undefined;
  if (is(value, 'transpose') || is(value, 'reshape') || is(value, 'slice')) {
    const source = storedBehind(operand(value));
    if (!source) return undefined;
    const [zeros, scales] = [rearranged(source.zeros, value), rearranged(source.scales, value)];
    if (!zeros || !scales) return undefined;
    const integers = make(value.operation, [source.integers], source.integers.dtype, value.shape);
    return { integers, zeros, scales };
  }
  const [centered, factor] = operandsOf(value, 'multiply') ?? [];
  if (!centered || !factor) return undefined;
  const [real, middle] = operandsOf(centered, 'subtract') ?? [centered];
  if (!is(real, 'convert') || !isInteger(operand(real).dtype)) return undefined;
  const [zeros, scales] = [middle ? spreadIn(middle) : everywhere(0), spreadIn(factor)];
  const isWhole = zeros?.numbers.every(Number.isInteger);
  return zeros && scales && isWhole ? { integers: operand(real), zeros, scales } : undefined;
}

/** A number for each place on the last axis of `x`, if they are the same along the others. */
export function alongColumns({ numbers, axis, run }: Spread, x: Value): number[] | undefined {
  if (numbers.length > 1 && axis !== x.shape.length - 1) return undefined;
  return axesFrom(0, sizeOf(x, -1) as number).map(
    (at) => numbers[Math.floor(at / run) % numbers.length] as number,
  );
}

function everywhere(number: number): Spread {
  return { numbers: [number], axis: 0, run: 1 };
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
  if (sole !== undefined) return everywhere(sole);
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
