// Work on each string of a tensor, with pauses.

import type { HostTensor } from '@tensorport/core';
import { isTurnOver, type Steps } from '@tensorport/core/backend';
import { checkTextCount, type HostText, type Texts } from '@tensorport/graph';
import type { Value } from '@tensorport/graph/ir';
import { onHost } from '../host.js';
import type { Operator, Outcome } from '../operator.js';
import { checkStringsAt } from './movers.js';

export type Strings = Omit<HostText, 'dtype'>;

/** Makes a node's outputs of its inputs. One without a dtype is strings. */
export type Compute = (...inputs: Strings[]) => Steps<(Strings | HostTensor)[]>;

/** An operator all of whose inputs are strings. `gives` says which of its outputs are. */
export function onlyStrings(gives: readonly boolean[], operator: Operator): Operator {
  return {
    ...operator,
    text: {
      gives(node) {
        checkStringsAt(node, 'all');
        return gives;
      },
    },
  };
}

/** Like `onHost`, with strings in the place of codes. `prepare` is called in each run. */
export function onStrings(
  operands: readonly Value[],
  prepare: () => Compute | Promise<Compute>,
): Outcome {
  function* run(compute: Compute, codes: readonly HostTensor[], texts: Texts): Steps<HostTensor[]> {
    const [inputs, outputs]: [Strings[], HostTensor[]] = [[], []];
    for (const host of codes) inputs.push({ shape: host.shape, data: yield* texts.decode(host) });
    for (const result of yield* compute(...inputs)) {
      outputs.push('dtype' in result ? result : yield* texts.encode(result));
    }
    return outputs;
  }
  return onHost(operands, async (codes, texts) => run(await prepare(), codes, texts));
}

export function* mapped<T, U>(items: ArrayLike<T>, change: (item: T, at: number) => U): Steps<U[]> {
  checkTextCount(items.length);
  const results: U[] = [];
  for (let at = 0; at < items.length; at++) {
    results.push(change(items[at] as T, at));
    if (isTurnOver()) yield;
  }
  return results;
}

/** The pieces that `cut` makes of each string. */
export function* piecesOf(
  strings: readonly string[],
  cut: (text: string) => Iterable<string | undefined>,
): Steps<string[][]> {
  const rows: string[][] = [];
  let count = 0;
  for (const text of strings) {
    const row: string[] = [];
    // `cut` gives `undefined` for a piece that it drops, so that it can be paused there too.
    for (const piece of cut(text)) {
      if (piece !== undefined) row.push(piece);
      if (isTurnOver()) yield;
      checkTextCount(count + row.length);
    }
    count += row.length;
    if (rows.push(row) % 512 === 0) yield;
  }
  return rows;
}

/** The rows on a new last axis, each filled up to the longest. */
export function* inColumns(
  shape: readonly number[],
  rows: readonly (readonly string[])[],
  fill: string,
): Steps<Strings> {
  const width = rows.reduce((most, row) => Math.max(most, row.length), 0);
  const pick = (_: unknown, at: number): string =>
    rows[Math.floor(at / width)]?.[at % width] ?? fill;
  return { shape: [...shape, width], data: yield* mapped({ length: rows.length * width }, pick) };
}
