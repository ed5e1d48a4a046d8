// Attention within each text, for layers that see the tokens of all texts as one list of rows.

import * as dims from '@tensorport/graph/dims';
import {
  attention,
  broadcast,
  elementwise,
  fromSize,
  iota,
  multiply,
  PAGE_LENGTH,
  pagedAttention,
  reshape,
  scalar,
  sizeOf,
  subtract,
  transpose,
  type Value,
  ZEROES,
} from '@tensorport/graph/ir';
import type { Layer, Pass } from '@tensorport/llm/tools';

const BY_HEAD = [0, 2, 1, 3];

export function flat(x: Value): Value {
  return reshape(x, [dims.product(x.shape)]);
}

/** Int32 `[queries, keys]`: how far each key lies after each query. */
export function distances(length: dims.Dim): Value {
  return subtract(iota('int32', [1, length], 1), iota('int32', [length, 1], 0));
}

/** Each token sees its whole text, or half a window to each side. `bias` is `[heads, queries, keys]`. */
export function twoWayPass(tokens: Value, wanted: Layer, bias?: Value): Pass {
  const [count, length] = tokens.shape as [dims.Dim, dims.Dim];
  const forEachText = (x: Value): Value =>
    broadcast(x, [count, ...[1, 1, 1].slice(x.shape.length), ...x.shape]);
  const masks = new Map([[Infinity, scalar('bool', 1)]]);
  return {
    ...placesOf(tokens),
    wanted,
    attend(_, heads, { scale, window = Infinity }) {
      const visible =
        masks.get(window) ??
        elementwise('lessOrEqual', elementwise('abs', distances(length)), Math.floor(window / 2));
      masks.set(window, visible);
      const [q, k, v] = heads.map((x) =>
        transpose(reshape(x, [count, length, ...x.shape.slice(1)]), BY_HEAD),
      ) as [Value, Value, Value];
      const inputs = [
        q,
        k,
        v,
        forEachText(bias ?? scalar('float32', 0)),
        forEachText(visible),
      ] as const;
      return reshape(
        attention(inputs, { scale, hiddenScore: -Infinity, zeroes: ZEROES.none }),
        heads[0].shape,
      );
    },
  };
}

/** Each token sees those up to its own. The layers take turns in one cache, so no mask grows with a text's square. */
export function causalPass(tokens: Value, wanted: Layer): Pass {
  const [count, length] = tokens.shape as [dims.Dim, dims.Dim];
  const pagesOfText = dims.ceilDivide(length, PAGE_LENGTH);
  const pageCount = dims.multiply(count, pagesOfText);
  const places = placesOf(tokens);
  const paging = {
    pages: iota('int32', [pageCount], 0),
    starts: flat(multiply(iota('int32', tokens.shape, 0), fromSize('int32', pagesOfText))),
    positions: places.positions,
  };
  let cache: Value | undefined;
  return {
    ...places,
    wanted,
    attend(_, heads, how) {
      const [, k] = heads;
      const page = [1, sizeOf(k, 1), 2, dims.multiply(PAGE_LENGTH, sizeOf(k, 2))];
      cache ??= broadcast(scalar('float32', 0), [pageCount, ...page]);
      const [written, attended] = pagedAttention(cache, heads, paging, { ...how, layer: 0 });
      cache = written;
      return attended;
    },
  };
}

function placesOf(tokens: Value): Pick<Pass, 'tokens' | 'positions'> {
  return { tokens: flat(tokens), positions: flat(iota('int32', tokens.shape, 1)) };
}
