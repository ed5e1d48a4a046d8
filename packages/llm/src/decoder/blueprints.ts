// The two programs of a decoder. Each takes the cache, and gives it back.

import type { TensorSpec } from '@tensorport/core';
import {
  gather,
  narrow,
  PAGE_LENGTH,
  pagedAttention,
  reshape,
  scatter,
  sizeOf,
  type Value,
} from '@tensorport/graph/ir';
import type { Blueprint } from '@tensorport/graph/trace';
import type { Network, Pass } from './network.js';

type Port = Omit<TensorSpec, 'name'>;

/** One page of all layers, as `pagedAttention` has it. */
export function pageShapeOf({ layerCount, keyHeadCount, headDepth }: Network): number[] {
  return [layerCount, keyHeadCount, 2, PAGE_LENGTH * headDepth];
}

/** The rows of `tokens` are the tokens, their positions, and where in `pages` their sequences start. */
export function stepBlueprint(
  network: Network,
  contextLength: number,
): Blueprint<'cache' | 'tokens' | 'pages' | 'wanted', 'nextCache' | 'logits'> {
  return {
    inputs: {
      cache: cachePort(network),
      tokens: integers(3, 'tokens'),
      pages: integers('pages'),
      wanted: integers('wanted'),
    },
    outputs: {
      nextCache: cachePort(network),
      logits: { dtype: 'float32', shape: ['wanted', network.vocabularySize] },
    },
    *build({ cache, tokens, pages, wanted }) {
      const row = (at: number): Value => reshape(narrow(tokens, 0, at, 1), [sizeOf(tokens, 1)]);
      const paging = { pages, positions: row(1), starts: row(2) };
      let nextCache = cache;
      const pass: Pass = {
        tokens: row(0),
        positions: paging.positions,
        attend(layer, heads, how) {
          const [written, attended] = pagedAttention(nextCache, heads, paging, { ...how, layer });
          nextCache = written;
          return attended;
        },
        wanted: (rows) => gather(rows, wanted, 0),
      };
      const logits = yield* network.logits(pass, contextLength);
      return { nextCache, logits };
    },
  };
}

/** Copies whole pages. It reads all before it writes any. */
export function copyBlueprint(
  network: Network,
): Blueprint<'cache' | 'sources' | 'targets', 'nextCache'> {
  return {
    inputs: { cache: cachePort(network), sources: integers('copies'), targets: integers('copies') },
    outputs: { nextCache: cachePort(network) },
    // biome-ignore lint/correctness/useYield: it makes two values.
    *build({ cache, sources, targets }) {
      return { nextCache: scatter(cache, targets, gather(cache, sources, 0), 'replace') };
    },
  };
}

function cachePort(network: Network): Port {
  return { dtype: network.cacheDType, shape: ['places', ...pageShapeOf(network)] };
}

function integers(...shape: Port['shape']): Port {
  return { dtype: 'int32', shape };
}
