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
  prepare: (texts: Texts) => Compute | Promise<Compute>,
): Outcome {
  function* run(compute: Compute, codes: readonly HostTensor[], texts: Texts): Steps<HostTensor[]> {
    const [inputs, outputs]: [Strings[], HostTensor[]] = [[], []];
    for (const host of codes) inputs.push({ shape: host.shape, data: yield* texts.decode(host) });
    for (const result of yield* compute(...inputs)) {
      outputs.push('dtype' in result ? result : yield* texts.encode(result));
    }
    return outputs;
  }
  return onHost(operands, async (codes, texts) => run(await prepare(texts), codes, texts));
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
