import type { Kernel } from '@tensorport/core';
import * as dims from '../../ir/dim.js';
import { elementwise } from '../../ir/elementwise.js';
import { callKernel, everywhere } from '../../ir/kernel.js';
import { broadcast, reshape, transpose } from '../../ir/layout.js';
import { scalar } from '../../ir/literal.js';
import { axesFrom, is, operand, sizeOf, type Value } from '../../ir/value.js';
import type { Rule } from '../../ir/walk.js';
import { asProduct, compact } from '../patterns.js';
import { type Attention, findAttention, unfolded } from './find.js';

type Sizes = readonly [batch: dims.Dim, heads: number, rows: dims.Dim, columns: dims.Dim];

/** Gives each attention to `kernel`, which reads its operands in the layouts that they have. */
export function fuseAttention(kernel: Kernel): Rule {
  return (value, isSoleUse) => {
    if (!is(value, 'dot') || value.dtype !== 'float32' || value.isFixed) return undefined;
    // Weights that are also read elsewhere would be computed twice.
    if (![operand(value), unfolded(operand(value))].every(isSoleUse)) return undefined;
    const found = findAttention(operand(value));
    const sizes = found && sizesOfScores(found);
    const heads = sizes && call(kernel, found, sizes, value);
    return heads && reshape(transpose(heads, [0, 2, 1, 3]), value.shape);
  };
}

/** Exporters fold the batch and the heads into one axis, so it looks for where they are apart. */
function sizesOfScores({ products, bias, masks }: Attention): Sizes | undefined {
  if (products.shape.length < 2) return undefined;
  const matrix = products.shape.slice(-2) as [dims.Dim, dims.Dim];
  const isApart = (x: Value | undefined): boolean =>
    x?.shape.length === 4 && dims.isNumber(sizeOf(x, 1));
  const apart = [bias, ...masks, products, unfolded(operand(products))].find(isApart);
  if (apart) return [sizeOf(apart, 0), sizeOf(apart, 1) as number, ...matrix];
  return [dims.product(products.shape.slice(0, -2)), 1, ...matrix];
}

/** The result is `[batch, queries, heads, depth]`. */
function call(kernel: Kernel, found: Attention, sizes: Sizes, weighing: Value): Value | undefined {
  const { products, bias, masks, hiddenScore, zeroes } = found;
  const [batch, heads, queryCount, keyCount] = sizes;
  const [keyHeads, valueHeads] = [products, weighing].map((dot) => headsOfRight(dot, heads));
  const [depth, valueDepth] = [sizeOf(operand(products), -1), sizeOf(weighing, -1)];
  if (
    !keyHeads ||
    !valueHeads ||
    !dims.isNumber(depth) ||
    depth === 0 ||
    !dims.isNumber(valueDepth)
  ) {
    return undefined;
  }
  const queries = scaledHeads(operand(products, 0), [batch, heads, queryCount, depth]);
  const keys = scaledHeads(operand(products, 1), [batch, keyHeads, depth, keyCount]);
  if (![found, queries, keys].every(isModest)) return undefined;
  const values = asHeads(operand(weighing, 1), [batch, valueHeads, keyCount, valueDepth]);
  const stored = [queries.value, transpose(keys.value, SWAPPED), values].map(asStored);
  const [queryAxes, keyAxes, valueAxes] = stored.map(({ axes }) => axes) as [
    number[],
    number[],
    number[],
  ];
  const visible = masks.map((mask) => overScores(mask, sizes));
  const scale = found.scale * queries.scale * keys.scale;
  return callKernel(kernel, {
    operands: [
      ...stored.map(({ source }) => ({ batched: source })),
      {
        batched: bias ? overScores(bias, sizes) : broadcast(scalar('float32', 0), [batch, 1, 1, 1]),
      },
      { batched: visible.reduce((a, b) => elementwise('and', a, b), everywhere([batch, 1, 1, 1])) },
      { valid: [batch, queryCount] },
      { valid: [batch, keyCount] },
    ],
    attributes: { scale, hiddenScore, zeroes: { int32: zeroes }, queryAxes, keyAxes, valueAxes },
    result: { dtype: 'float32', shape: [batch, queryCount, heads, valueDepth] },
    products: 2,
  });
}

/** The kernel merges the scales and applies them at once, which is safe only for those near 1. */
function isModest({ scale }: { scale: number }): boolean {
  return Math.abs(Math.log2(Math.abs(scale))) <= 16;
}

const SWAPPED = [0, 1, 3, 2];

/** The left operand's leading axes that the right one lacks are heads that share one of its own. */
function headsOfRight(dot: Value, heads: number): number | undefined {
  const share = dims.product(operand(dot).shape.slice(operand(dot, 1).shape.length - 2, -2));
  return dims.isNumber(share) && heads % share === 0 ? heads / share : undefined;
}

function scaledHeads(x: Value, sizes: Sizes): { value: Value; scale: number } {
  const { scale, factors } = asProduct(unfolded(x));
  if (factors.length !== 1) return { value: asHeads(x, sizes), scale: 1 };
  return { value: asHeads(factors[0] as Value, sizes), scale };
}

/** `x` with these sizes and as few moves as can be. Heads that only repeat others are left out. */
function asHeads(given: Value, sizes: Sizes): Value {
  const [batch, heads, rows, columns] = sizes;
  const x = unfolded(given);
  const rank = x.shape.length;
  if (
    is(x, 'transpose') &&
    x.operation.permutation.join() === [...axesFrom(0, rank - 2), rank - 1, rank - 2].join()
  ) {
    return transpose(asHeads(operand(x), [batch, heads, columns, rows]), SWAPPED);
  }
  const groups = sizeOf(x, 1);
  const isRepeated =
    rank === 5 &&
    dims.isNumber(groups) &&
    dims.same(sizeOf(x, 0), batch) &&
    dims.sameShape(compact(x).shape, x.shape.with(2, 1));
  return isRepeated ? reshape(compact(x), [batch, groups, rows, columns]) : reshape(x, sizes);
}

/** What `x` is a transpose of, and where each of its axes lies in that. The batch stays first. */
function asStored(x: Value): { source: Value; axes: readonly number[] } {
  const isMoved = is(x, 'transpose') && x.operation.permutation[0] === 0;
  return isMoved
    ? { source: operand(x), axes: x.operation.permutation }
    : { source: x, axes: axesFrom(0, 4) };
}

/** A bias or a mask by batch, head, query and key. Any axis but the first may have a size of 1. */
function overScores(x: Value, [batch, heads, ...matrix]: Sizes): Value {
  const small = compact(x);
  // A size that varies may come to 1, and the kernel would take its padding for data.
  const oneOr = (size: dims.Dim, axis: number): dims.Dim =>
    dims.same(sizeOf(small, axis), size) || !dims.equal(sizeOf(small, axis), 1) ? size : 1;
  const kept = matrix.map((size, axis) => oneOr(size, axis - 2));
  const isApart = dims.sameShape(x.shape.slice(0, -2), [batch, heads]);
  if (isApart || small.shape.slice(0, -2).every((size) => size === 1)) {
    const own = isApart ? [sizeOf(small, 0), oneOr(heads, 1), ...kept] : [1, 1, ...kept];
    return broadcast(reshape(small, own), own.with(0, batch));
  }
  return reshape(broadcast(small, [...x.shape.slice(0, -2), ...kept]), [batch, heads, ...kept]);
}
