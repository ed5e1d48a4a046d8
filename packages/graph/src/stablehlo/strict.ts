// Keeps a compiler from rewriting float arithmetic, so that each operation rounds once, as written.

import type { DType } from '@tensorport/core';
import type { Elementwise } from '../ir/value.js';
import { is, type Kind, type Value } from '../ir/value.js';
import { quotient } from './division.js';
import { arrayText, type Register, type Writer } from './writer.js';

/** The floats that runtimes do arithmetic on, and an integer of each one's width. */
const BITS: Readonly<Partial<Record<DType, DType>>> = {
  float16: 'int16',
  bfloat16: 'int16',
  float32: 'int32',
  float64: 'int64',
};

const EXTREMES: readonly Elementwise[] = ['maximum', 'minimum'];

/** These never round, so they cannot fuse with a rounding before them. */
const EXACT: readonly Elementwise[] = [
  ...EXTREMES,
  'abs',
  'ceil',
  'equal',
  'floor',
  'less',
  'lessOrEqual',
  'negate',
  'notEqual',
  'round',
  'select',
  'sign',
];

const PRODUCTS: readonly Kind[] = ['conv', 'dot'];

/** No rewrite reaches through these to their operands. */
const OPAQUE: readonly Kind[] = [...PRODUCTS, 'kernel', 'scan'];

/**
 * Every liberty that a compiler takes needs to see two operations at once: a product and the sum
 * that it fuses with, a logarithm and its exponential, a cast and the one back. So an operation that
 * rounds reads what another has rounded through a fence. The fence takes the exclusive or of
 * its bits with a zero that the compiler cannot see. The two operations still share one loop.
 */
export class StrictArithmetic {
  readonly #writer: Writer;
  readonly #hasFloat64: boolean;
  /** What a compiler can trace back to a rounding or a zero, through whatever only moves it. */
  readonly #exposed = new Set<Register>();
  /** What it can trace back to a sum of products. XLA would move a factor of that onto the weights. */
  readonly #products = new Set<Register>();
  /** What it can work out as it compiles. */
  readonly #constants = new Set<Register>();
  readonly #broadcasts = new Map<Register, { source: Register; axes: readonly number[] }>();

  constructor(writer: Writer, hasFloat64: boolean) {
    this.#writer = writer;
    this.#hasFloat64 = hasFloat64;
  }

  /** Writes `value`. `plain` writes it from the operands that it is given. */
  write(
    value: Value,
    given: readonly Register[],
    plain: (operands: readonly Register[]) => Register,
  ): Register {
    const rounds = isRounding(value);
    const isConstant = value.isFixed || given.every((x) => this.#constants.has(x));
    const isHidden = (x: Register): boolean =>
      losesNaN(value, x, isConstant) ||
      ((rounds || skipsRounding(value, x)) && this.#exposed.has(x)) ||
      (rounds && isScaling(value) && this.#products.has(x));
    const fenced = (x: Register): Register => (isHidden(x) ? this.#fence(x) : x);
    const isQuotient = rounds && is(value, 'elementwise') && value.operation.name === 'divide';
    const result = isQuotient
      ? this.#divide(fenced(given[0] as Register), given[1] as Register)
      : plain(given.map(fenced));
    const isZero = is(value, 'literal') && value.operation.elements.includes(0);
    const { kind } = value.operation;
    const isMovedFrom = (set: ReadonlySet<Register>): boolean =>
      !OPAQUE.includes(kind) && given.some((x) => set.has(x));
    if (value.dtype in BITS) {
      if (rounds || isZero || isMovedFrom(this.#exposed)) this.#exposed.add(result);
      else if (PRODUCTS.includes(kind) || isMovedFrom(this.#products)) this.#products.add(result);
    }
    if (isConstant) this.#constants.add(result);
    if (is(value, 'broadcast')) {
      this.#broadcasts.set(result, { source: given[0] as Register, axes: value.operation.axes });
    }
    return result;
  }

  #divide(dividend: Register, divisor: Register): Register {
    const repeated = this.#broadcasts.get(divisor);
    return quotient(dividend, this.#fence(repeated?.source ?? divisor), {
      writer: this.#writer,
      hasFloat64: this.#hasFloat64,
      fence: (x) => this.#fence(x),
      repeat: (x) => (repeated ? this.#broadcast(x, divisor.shape, repeated.axes) : x),
    });
  }

  #fence(x: Register): Register {
    const writer = this.#writer;
    const dtype = BITS[x.dtype] as DType;
    // XLA's CPU compiler drops the barrier. It then sees into a constant that has even steps.
    const uneven = writer.constant({ dtype, shape: [3] }, [0, 7, 1]);
    const hidden = writer.write('optimization_barrier', [uneven], uneven);
    const first = writer.write(
      'slice',
      [hidden],
      { dtype, shape: [1] },
      { start_indices: arrayText([0]), limit_indices: arrayText([1]), strides: arrayText([1]) },
    );
    const zeros = this.#broadcast(writer.reshape(first, []), x.shape, []);
    const bits = writer.write('bitcast_convert', [x], zeros);
    return writer.write('bitcast_convert', [writer.write('xor', [bits, zeros], zeros)], x);
  }

  #broadcast(x: Register, shape: readonly number[], axes: readonly number[]): Register {
    const attributes = { broadcast_dimensions: arrayText(axes) };
    return this.#writer.write('broadcast_in_dim', [x], { dtype: x.dtype, shape }, attributes);
  }
}

/**
 * XLA loses a NaN as it folds the maximum or the minimum of constants, and as it takes a magnitude or a
 * square to be at least 0.
 */
function losesNaN(value: Value, x: Register, isConstant: boolean): boolean {
  if (!is(value, 'elementwise') || !(x.dtype in BITS)) return false;
  const { name } = value.operation;
  return name === 'lessOrEqual' || (isConstant && EXTREMES.includes(name));
}

/** A compiler may compute a 16-bit float in float32, and then not round it for its next reader. */
function skipsRounding(value: Value, x: Register): boolean {
  return is(value, 'elementwise') && BITS[x.dtype] === 'int16';
}

function isScaling(value: Value): boolean {
  return is(value, 'elementwise') && ['multiply', 'divide'].includes(value.operation.name);
}

function isRounding(value: Value): boolean {
  if (is(value, 'convert')) return true;
  const isArithmetic = is(value, 'elementwise') && !EXACT.includes(value.operation.name);
  return isArithmetic && value.dtype in BITS;
}
