import * as dims from '../ir/dim.js';
import {
  add,
  divide,
  elementwise,
  equal,
  exp,
  maximum,
  multiply,
  select,
  subtract,
} from '../ir/elementwise.js';
import { callKernel, everywhere } from '../ir/kernel.js';
import { broadcast, reshape, transpose } from '../ir/layout.js';
import { iota, scalar } from '../ir/literal.js';
import { dot, reduceInPlace } from '../ir/reduce.js';
import { axesFrom, is, operand, sizeOf, type Value } from '../ir/value.js';
import { findScores, LOWEST, type Scores, unfolded, ZEROES } from './attention-scores.js';
import { Composite, type Support } from './composite.js';
import { asProduct, compact } from './patterns.js';
import { plainSoftmax } from './softmax.js';

const SWAPPED = [0, 1, 3, 2];
const BY_QUERY = [0, 2, 1, 3];

type Sizes = readonly [batch: dims.Dim, heads: number, rows: dims.Dim, columns: dims.Dim];

interface Weighing extends Pick<Scores, 'scale' | 'hiddenScore' | 'zeroes'> {
  /** Set if the values after the last visible key are padding, whose NaNs must not show. */
  readonly stopsAtLastSeen?: true;
}

/**
 * The first three are float32 `[batch, heads, positions, depth]`, and one with fewer heads than the queries
 * serves a group with each. The others are `[batch, heads, Q, K]`, where any size but the first may be 1.
 */
export type AttentionInputs = readonly [
  queries: Value,
  keys: Value,
  values: Value,
  bias: Value,
  visible: Value,
  laterBias?: Value,
];

const ATTENTION = new Composite<Weighing>({
  expand(node, { scale, hiddenScore, zeroes, stopsAtLastSeen }) {
    const [queries, keys, all, bias, visible, laterBias] = node.operands as AttentionInputs;
    const values = stopsAtLastSeen ? upToLastSeen(all, visible) : all;
    const heads = sizeOf(queries, 1);
    const products = dot(queries, transpose(forEachHead(keys, heads), SWAPPED));
    const masked = select(visible, add(multiply(products, scale), bias), hiddenScore);
    const scores = laterBias ? add(masked, laterBias) : masked;
    return transpose(dot(weightsOf(scores, zeroes), forEachHead(values, heads)), BY_QUERY);
  },

  /** The kernel reads its operands in the layouts that they have. */
  call(node, { zeroes, ...weighing }, { kernels: { attention: kernel }, takesSteps }) {
    const [queries, keys, values, , , laterBias] = node.operands as AttentionInputs;
    if (!kernel || ((laterBias || weighing.stopsAtLastSeen) && !takesSteps)) return undefined;
    const stored = [asStored(queries), asStored(keys), asStored(values)] as const;
    const [{ axes: queryAxes }, { axes: keyAxes }, { axes: valueAxes }] = stored;
    // A step repeats a bias for the batch by itself.
    const masks = node.operands.slice(3).map((x) => (takesSteps ? compact(x) : x));
    const steady = takesSteps && (weighing.stopsAtLastSeen || isCache(stored[1].source));
    return callKernel(kernel, {
      operands: [
        ...[...stored.map(({ source }) => source), ...masks].map((batched) => ({
          batched,
        })),
        ...[queries, keys].map((x) => ({ valid: [sizeOf(node, 0), sizeOf(x, 2)] })),
      ],
      attributes: {
        ...weighing,
        zeroes: { int32: zeroes },
        queryAxes,
        keyAxes,
        valueAxes,
        ...(steady && { steady }),
      },
      result: node,
      products: 2,
    });
  },
});

/**
 * `softmax(scale × queries · keys + bias) · values` as `[batch, Q, heads, depth]`. Where `visible` is false,
 * the score is `hiddenScore`. Then `laterBias` is added to each score.
 */
export function attention(inputs: AttentionInputs, weighing: Weighing): Value {
  const [queries, , values] = inputs;
  const shape = [...[0, 2, 1].map((axis) => sizeOf(queries, axis)), sizeOf(values, 3)];
  return ATTENTION.make(weighing, inputs as readonly Value[], { dtype: 'float32', shape });
}

/** Whether `keys` continue an input. A token must then get the same bits in a prompt as alone. */
function isCache(keys: Value): boolean {
  if (is(keys, 'convert') || is(keys, 'reshape')) return isCache(operand(keys));
  const isUpdate = is(keys, 'kernel') && keys.operation.target === 'cacheUpdate';
  return (isUpdate || is(keys, 'concat')) && is(operand(keys), 'parameter');
}

function upToLastSeen(values: Value, visible: Value): Value {
  const count = sizeOf(values, 2);
  const seen = select(visible, iota('int32', [count], 0), -1);
  const last = reduceInPlace(seen, 'maximum', [1, 2, 3]);
  return select(elementwise('lessOrEqual', iota('int32', [count, 1], 0), last), values, 0);
}

function weightsOf(scores: Value, zeroes: number): Value {
  if (zeroes === ZEROES.empty) {
    const powers = exp(subtract(scores, maximum(reduceInPlace(scores, 'maximum', [3]), LOWEST)));
    return divide(powers, maximum(reduceInPlace(powers, 'add', [3]), 1));
  }
  const weights = plainSoftmax(scores, { axes: [3], logarithm: false });
  return zeroes === ZEROES.all ? select(equal(weights, weights), weights, 0) : weights;
}

function forEachHead(x: Value, heads: dims.Dim): Value {
  const shape = x.shape.toSpliced(2, 0, dims.floorDivide(heads, sizeOf(x, 1)));
  return reshape(broadcast(x, shape, [0, 1, 3, 4]), x.shape.with(1, heads));
}

/** Finds the `dot` of an attention's weights with its values. */
export function matchAttention(
  value: Value,
  isSoleUse: (x: Value) => boolean,
  { kernels, takesSteps }: Support,
): Value | undefined {
  // An attention merges its scales, so one that no kernel would take is computed as it is written.
  if (!kernels.attention) return undefined;
  if (!is(value, 'dot') || value.dtype !== 'float32' || value.isFixed) return undefined;
  // Weights that are also read elsewhere would be computed twice.
  if (![operand(value), unfolded(operand(value))].every(isSoleUse)) return undefined;
  const found = findScores(operand(value));
  if (!found || (found.laterBias && !takesSteps)) return undefined;
  const sizes = sizesOfScores(found);
  const heads = sizes && attentionOf(found, sizes, value);
  return heads && reshape(transpose(heads, BY_QUERY), value.shape);
}

/** Exporters fold the batch and the heads into one axis, so it looks for where they are apart. */
function sizesOfScores({ products, bias, masks, laterBias }: Scores): Sizes | undefined {
  if (products.shape.length < 2) return undefined;
  const matrix = products.shape.slice(-2) as [dims.Dim, dims.Dim];
  const isApart = (x: Value | undefined): boolean =>
    x?.shape.length === 4 && dims.isNumber(sizeOf(x, 1));
  const apart = [bias, ...masks, laterBias, products, unfolded(operand(products))].find(isApart);
  if (apart) return [sizeOf(apart, 0), sizeOf(apart, 1) as number, ...matrix];
  return [dims.product(products.shape.slice(0, -2)), 1, ...matrix];
}

function attentionOf(found: Scores, sizes: Sizes, weighing: Value): Value | undefined {
  const { products, bias, masks, hiddenScore, laterBias, zeroes } = found;
  const [batch, heads, queryCount, keyCount] = sizes;
  const [keyHeads, valueHeads] = [products, weighing].map((product) =>
    headsOfRight(product, heads),
  );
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
  const visible = masks
    .map((mask) => overScores(mask, sizes))
    .reduce((a, b) => elementwise('and', a, b), everywhere([batch, 1, 1, 1]));
  const added = bias ? overScores(bias, sizes) : broadcast(scalar('float32', 0), [batch, 1, 1, 1]);
  const scale = found.scale * queries.scale * keys.scale;
  const inputs = [queries.value, transpose(keys.value, SWAPPED), values, added, visible] as const;
  const later = laterBias ? ([overScores(laterBias, sizes)] as const) : ([] as const);
  return attention([...inputs, ...later], { scale, hiddenScore, zeroes });
}

/** The kernel merges the scales and applies them at once, which is safe only for those near 1. */
function isModest({ scale }: { scale: number }): boolean {
  return Math.abs(Math.log2(Math.abs(scale))) <= 16;
}

/** The left operand's leading axes that the right one lacks are heads that share one of its own. */
function headsOfRight(product: Value, heads: number): number | undefined {
  const share = dims.product(
    operand(product).shape.slice(operand(product, 1).shape.length - 2, -2),
  );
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
  const isShared = sizeOf(x, -3) === heads && sizeOf(small, -3) === 1;
  const leading = isShared ? [...x.shape.slice(0, -3), 1] : x.shape.slice(0, -2);
  return reshape(broadcast(small, [...leading, ...kept]), [batch, isShared ? 1 : heads, ...kept]);
}
