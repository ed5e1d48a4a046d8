// A network of embeddings and attention alone, and the same in plain arithmetic.

import {
  add,
  constant,
  convert,
  gather,
  multiply,
  narrow,
  reshape,
  sizeOf,
} from '@tensorport/graph/ir';
import { uniformInt } from 'pure-rand/distribution/uniformInt';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import type { Attending, Network } from '../../src/decoder/network.js';

const [HEADS, KEY_HEADS, DEPTH] = [4, 2, 6];
const WIDTH = HEADS * DEPTH;
const DRIFT = 1 / 256;
const LAYERS: Attending[] = [{ scale: 0.7 }, { scale: 0.9, window: 41, softcap: 2 }];

/** Gives integers from 0 up to a limit, which is left out. */
export function diceOf(seed: number) {
  const generator = xoroshiro128plus(seed);
  return (limit: number) => uniformInt(generator, 0, limit - 1);
}

const roll = diceOf(1);
const TABLE = Float32Array.from({ length: WIDTH * WIDTH }, () => roll(2001) / 1000 - 1);

export function toyNetwork(cacheDType: Network['cacheDType'] = 'float32'): Network {
  const bytes = new Uint8Array(TABLE.buffer);
  const table = constant({ dtype: 'float32', shape: [WIDTH, HEADS, DEPTH], bytes });
  return {
    vocabularySize: WIDTH,
    contextLength: 1024,
    layerCount: LAYERS.length,
    keyHeadCount: KEY_HEADS,
    headDepth: DEPTH,
    cacheDType,
    *logits(pass) {
      const places = reshape(convert(pass.positions, 'float32'), [sizeOf(pass.tokens, 0), 1, 1]);
      let x = add(gather(table, pass.tokens, 0), multiply(places, DRIFT));
      for (const [layer, how] of LAYERS.entries()) {
        const [k, v] = [0, KEY_HEADS].map((first) => narrow(x, 1, first, KEY_HEADS));
        x = add(x, pass.attend(layer, [x, k, v], how));
        yield;
      }
      const rows = pass.wanted(x);
      return reshape(rows, [sizeOf(rows, 0), WIDTH]);
    },
  };
}

/** The logits after each token. */
export function toyLogits(tokens: readonly number[]): number[][] {
  let rows = tokens.map((token, at) =>
    Array.from(TABLE.subarray(token * WIDTH, (token + 1) * WIDTH), (x) => x + at * DRIFT),
  );
  for (const { scale, window = Infinity, softcap } of LAYERS) {
    rows = rows.map((row, at, all) => {
      const seen = all.slice(Math.max(at + 1 - window, 0), at + 1);
      const headOf = (from: number[], head: number) => from.slice(head * DEPTH, (head + 1) * DEPTH);
      return Array.from({ length: HEADS }, (_, head) => {
        const [q, keyHead] = [headOf(row, head), Math.floor((head * KEY_HEADS) / HEADS)];
        const weights = seen.map((other) => {
          const score = scale * sum(headOf(other, keyHead).map((k, i) => k * q[i]));
          return Math.exp(softcap ? softcap * Math.tanh(score / softcap) : score);
        });
        const mixed = (i: number) =>
          sum(seen.map((other, j) => weights[j] * other[(KEY_HEADS + keyHead) * DEPTH + i]));
        return q.map((x, i) => x + mixed(i) / sum(weights));
      }).flat();
    });
  }
  return rows;
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((a, b) => a + b, 0);
}
