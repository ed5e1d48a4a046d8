import { type Dim, type Expression, isNumber } from '../ir/dim.js';
import { convert, elementwise, less, select } from '../ir/elementwise.js';
import { broadcast, pad, slice } from '../ir/layout.js';
import { iota, scalar } from '../ir/literal.js';
import type { Sizes } from '../ir/scope.js';
import { argument, type Element, sizeOf, type Value } from '../ir/value.js';
import { canonical, factsBehind, type Layout } from './layout.js';

/** What the padding rules work with. The values that it makes have no size that varies. */
export class Padder {
  /** The sizes that the program takes when it runs, each as an int64 scalar. */
  readonly runtimeSizes = new Map<Expression, Value>();
  readonly #layout: Layout;
  readonly #sizes: Sizes;
  readonly #varies = new Map<Expression, boolean>();

  /** `sizes` are those of any call that fits `layout`. */
  constructor(layout: Layout, sizes: Sizes) {
    this.#layout = layout;
    this.#sizes = sizes;
  }

  /** Whether the calls that fit may differ in this size. */
  readonly varies = (dim: Dim): boolean => {
    const size = canonical(dim);
    if (isNumber(size)) return false;
    const varies =
      this.#varies.get(size) ?? factsBehind(size).some((fact) => !this.#layout.pins.has(fact));
    this.#varies.set(size, varies);
    return varies;
  };

  /** The room for a size in a shape, or the value of any that does not vary. */
  readonly capacity = (dim: Dim): number => {
    const size = canonical(dim);
    return this.#layout.capacities.get(size as Expression) ?? this.#sizes.of(size);
  };

  /** The true size, as an int64 scalar. */
  readonly size = (dim: Dim): Value => {
    if (!this.varies(dim)) return scalar('int64', this.capacity(dim));
    const size = canonical(dim) as Expression;
    const value = this.runtimeSizes.get(size) ?? argument('int64', []);
    this.runtimeSizes.set(size, value);
    return value;
  };

  /** Whether each position along an axis of `shape` lies before `end`. */
  before(shape: readonly Dim[], axis: number, end: Dim): Value {
    const length = shape[axis] as number;
    const dtype = length < 2 ** 31 ? 'int32' : 'int64';
    // An offset in a call that fits is within the capacity, so the narrower type holds it.
    const line = less(iota(dtype, [length], 0), convert(this.size(end), dtype));
    return broadcast(line, shape, [axis]);
  }

  /**
   * `x` with `fill` past the true `sizes` of `axes`. It selects and never multiplies, because garbage
   * may be NaN.
   */
  mask(x: Value, sizes: readonly Dim[], axes: readonly number[], fill: Element): Value {
    const [first, ...rest] = axes
      .filter((axis) => this.varies(sizes[axis] as Dim))
      .map((axis) => this.before(x.shape, axis, sizes[axis] as Dim));
    if (!first) return x;
    const isValid = rest.reduce((a, b) => elementwise('and', a, b), first);
    return select(isValid, x, scalar(x.dtype, fill));
  }
}

/** Cuts or extends each axis to these capacities, which hold all the valid data. */
export function resize(x: Value, shape: readonly Dim[]): Value {
  const lengths = shape as readonly number[];
  const kept = lengths.map((length, axis) => Math.min(length, sizeOf(x, axis) as number));
  const zeros = kept.map(() => 0);
  const spare = lengths.map((length, axis) => length - (kept[axis] as number));
  return pad(slice(x, zeros, kept), scalar(x.dtype, 0), zeros, spare);
}
