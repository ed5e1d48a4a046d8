// Reads a sequence in the trace where its items and the position are known, and else defers to the executor.

import { badFile } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import { elementsOf, is, isInteger, itemsOf, scalar, type Value } from '@tensorport/graph/ir';
import { positionAmong } from '@tensorport/graph/trace';
import type { Outcome } from './operator.js';

/** The elements of a position, if the trace may hold to them. */
export function settledIn(position: Value): number[] | undefined {
  if (is(position, 'container') || !isInteger(position.dtype)) {
    throw badFile('a position must be a tensor of integers');
  }
  const elements = elementsOf(position)?.map((x) =>
    typeof x === 'object' ? dims.settled(x) : Number(x),
  );
  return elements?.every((element) => element !== undefined) ? elements : undefined;
}

export function deferred(
  kind: 'length' | 'at' | 'insert' | 'erase',
  operands: Value[],
  numbers?: Value,
): Outcome {
  return { deferred: { operation: { kind }, operands, numbers } };
}

export function lengthOf(list: Value): Outcome {
  const items = itemsOf(list);
  return items ? scalar('int64', items.length) : deferred('length', [list]);
}

export function itemAt(list: Value, position: Value): Outcome {
  const [items, given] = [itemsOf(list), settledIn(position)];
  if (!items || !given) return deferred('at', [list], position);
  return items[positionAmong(given, items.length)] as Value;
}
