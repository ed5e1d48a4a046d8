// Causal attention for the tokens of several sequences, over a cache of pages that they share.

import * as dims from '../ir/dim.js';
import {
  add,
  convert,
  divide,
  elementwise,
  less,
  maximum,
  minimum,
  multiply,
  select,
  subtract,
} from '../ir/elementwise.js';
import { callStepForSeveral } from '../ir/kernel.js';
import { gather, reshape, scatter, transpose } from '../ir/layout.js';
import { iota, scalar } from '../ir/literal.js';
import { asRows, rowsAt, wrapped } from '../ir/points.js';
import { dot, reduce } from '../ir/reduce.js';
import { sizeOf, type Value } from '../ir/value.js';
import { Composite } from './composite.js';
import { plainSoftmax } from './softmax.js';

/** The positions that a page holds. */
export const PAGE_LENGTH = 32;

const GREATEST_FLOAT16 = 65_504;
const [VALUES, KEYS] = [0, 1];

/** Where the tokens of a step lie. All are int32 vectors, and must name places that exist. */
export interface Paging {
  /** The pages of each sequence in order, one sequence after another. */
  readonly pages: Value;
  /** For each token, where in `pages` its sequence starts, and its position in that sequence. */
  readonly starts: Value;
  readonly positions: Value;
}

/** How one layer attends. */
export interface PagedLayer {
  readonly layer: number;
  /** The factor of each score. */
  readonly scale: number;
  /** A query sees so many keys at most, its own included. */
  readonly window?: number | undefined;
  /** A score becomes `softcap × tanh(score / softcap)`. */
  readonly softcap?: number | undefined;
}

type Heads = readonly [q: Value, k: Value, v: Value];
type Operands = readonly [cache: Value, ...Heads, pages: Value, starts: Value, positions: Value];

const PAGED_ATTENTION = new Composite<PagedLayer, [cache: Value, attended: Value]>({
  expand(node, how) {
    const [old, q, k, v, pages, starts, positions] = node.operands as Operands;
    const firsts = multiply(starts, PAGE_LENGTH);
    const slots = add(firsts, positions);
    const cache = stored(old, [k, v], pages, slots, how.layer);
    const earliest = how.window ? maximum(firsts, subtract(slots, how.window - 1)) : firsts;
    const all = iota('int32', [1, dims.multiply(sizeOf(pages, 0), PAGE_LENGTH)], 1);
    const isSeen = elementwise(
      'and',
      elementwise('lessOrEqual', column(earliest), all),
      elementwise('lessOrEqual', all, column(slots)),
    );
    return [cache, attended(q, fetched(cache, pages, how.layer), isSeen, how)];
  },

  call: (
    node,
    { layer, scale, window = 0, softcap = 0 },
    { kernels: { pagedAttention: kernel } },
  ) =>
    kernel &&
    (callStepForSeveral(kernel, { layer, scale, window, softcap }, node) as [Value, Value]),
});

/**
 * Stores each token's keys and values, and has its queries attend to those of its sequence up to its own.
 * The heads and the result are float32 `[tokens, heads, depth]`, and queries may have a multiple of the keys'
 * heads. `cache` is float32 or float16 `[pages, layers, key heads, 2, PAGE_LENGTH × depth]`: values as
 * `[PAGE_LENGTH, depth]`, then keys as `[depth, PAGE_LENGTH]`. Float16 saturates.
 */
export function pagedAttention(
  cache: Value,
  heads: Heads,
  { pages, starts, positions }: Paging,
  how: PagedLayer,
): [cache: Value, attended: Value] {
  const types = [cache, heads[0]].map(({ dtype, shape }) => ({ dtype, shape }));
  return PAGED_ATTENTION.makeSeveral(how, [cache, ...heads, pages, starts, positions], types);
}

function column(vector: Value): Value {
  return reshape(vector, [sizeOf(vector, 0), 1]);
}

/** The rows of `asRows(cache, 4)` that hold one part of these pages, as `[pages, heads]`. */
function blocksOf(cache: Value, pages: Value, layer: number, part: number): Value {
  const heads = iota('int32', [1, sizeOf(cache, 2)], 1);
  return rowsAt(cache, [column(pages), scalar('int32', layer), heads, scalar('int32', part)]);
}

/** `slots` count positions along all of `pages`. */
function stored(
  cache: Value,
  [k, v]: readonly [Value, Value],
  pages: Value,
  slots: Value,
  layer: number,
): Value {
  const [count, heads, depth] = k.shape as [dims.Dim, number, number];
  const own = gather(pages, divide(slots, PAGE_LENGTH), 0);
  const offsets = convert(column(wrapped(slots, scalar('int32', PAGE_LENGTH))), 'int64');
  const narrowed = (x: Value): Value =>
    cache.dtype === 'float16'
      ? convert(minimum(maximum(x, -GREATEST_FLOAT16), GREATEST_FLOAT16), 'float16')
      : x;
  const keyStarts = add(multiply(blocksOf(cache, own, layer, KEYS), PAGE_LENGTH * depth), offsets);
  const keyPlaces = add(
    reshape(keyStarts, [count, heads, 1]),
    multiply(iota('int64', [depth], 0), PAGE_LENGTH),
  );
  const withKeys = scatter(asRows(cache), asRows(keyPlaces), asRows(narrowed(k)), 'replace');
  const valueRows = add(multiply(blocksOf(cache, own, layer, VALUES), PAGE_LENGTH), offsets);
  const rows = reshape(withKeys, [dims.floorDivide(sizeOf(withKeys, 0), depth), depth]);
  return reshape(scatter(rows, asRows(valueRows), asRows(narrowed(v), 2), 'replace'), cache.shape);
}

/** Float32 keys as `[heads, depth, slots]`, and values as `[heads, slots, depth]`. */
function fetched(cache: Value, pages: Value, layer: number): [Value, Value] {
  const [count, heads] = [sizeOf(pages, 0), sizeOf(cache, 2)];
  const depth = (sizeOf(cache, 4) as number) / PAGE_LENGTH;
  const slots = dims.multiply(count, PAGE_LENGTH);
  const partOf = (part: number, shape: readonly number[]): Value => {
    const blocks = gather(asRows(cache, 4), blocksOf(cache, pages, layer, part), 0);
    return reshape(convert(blocks, 'float32'), [count, heads, ...shape]);
  };
  return [
    reshape(transpose(partOf(KEYS, [depth, PAGE_LENGTH]), [1, 2, 0, 3]), [heads, depth, slots]),
    reshape(transpose(partOf(VALUES, [PAGE_LENGTH, depth]), [1, 0, 2, 3]), [heads, slots, depth]),
  ];
}

/** `isSeen` is `[tokens, slots]`. */
function attended(
  q: Value,
  [keys, values]: readonly [Value, Value],
  isSeen: Value,
  { scale, softcap }: PagedLayer,
): Value {
  const [count, heads, depth] = q.shape as [dims.Dim, number, number];
  const keyHeads = sizeOf(keys, 0) as number;
  const groups = transpose(reshape(q, [count, keyHeads, heads / keyHeads, depth]), [1, 2, 0, 3]);
  const scores = multiply(dot(groups, keys), scale);
  const capped = softcap ? multiply(elementwise('tanh', divide(scores, softcap)), softcap) : scores;
  const weights = plainSoftmax(select(isSeen, capped, -Infinity), { axes: [3], logarithm: false });
  // A weight of zero would not hide a NaN in a slot that is unused.
  const isUsed = less(0, column(reduce(convert(isSeen, 'int32'), 'maximum', [0])));
  return reshape(transpose(dot(weights, select(isUsed, values, 0)), [2, 0, 1, 3]), q.shape);
}
