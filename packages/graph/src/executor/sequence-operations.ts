// What is done to sequences whose length or whose positions a trace leaves open.

import type { Client, Tensor } from '@tensorport/core';
import { elementCount } from '@tensorport/core/backend';
import { invalid } from '../errors.js';
import * as dims from '../ir/dim.js';
import { axesFrom } from '../ir/value.js';
import { EMPTY_OPTIONAL, type Frame, type Slot } from './frame.js';
import { cut, join } from './parts.js';
import type { SequenceOperation } from './plan.js';
import { checkItemCount, Sequence } from './sequence.js';

/** The result of an operation on these values of `frame`. */
export async function runOnSequence(
  operation: SequenceOperation,
  inputs: readonly string[],
  frame: Frame,
  client: Client,
  signal: AbortSignal | undefined,
): Promise<Slot> {
  /** The elements of an input, if it is given. */
  const numbers = async (at: number): Promise<number[] | undefined> => {
    const name = inputs[at];
    if (name === undefined) return undefined;
    checkItemCount(elementCount(frame.get(name).shape));
    await frame.read(name, signal);
    return frame.get(name).elements?.map(Number);
  };
  const slots = inputs.map((name) => frame.get(name));
  const [first, second] = slots as [Slot, Slot];
  const list = first?.sequence as Sequence;
  switch (operation.kind) {
    case 'emptyOptional':
      return EMPTY_OPTIONAL;
    case 'construct':
      return slotOf(operation, Sequence.of(slots.map(({ tensor }) => (tensor as Tensor).clone())));
    case 'length':
      return { dtype: 'int64', shape: [], elements: [list.length] };
    case 'at':
      return tensorSlot(list.at(positionAmong((await numbers(1)) ?? [], list.length)).clone());
    case 'insert': {
      const position = positionAmong((await numbers(2)) ?? [list.length], list.length, list.length);
      return slotOf(second, list.edited(position, second.tensor));
    }
    case 'erase':
      return slotOf(first, list.edited(positionAmong((await numbers(1)) ?? [-1], list.length)));
    case 'concat':
      return tensorSlot(await join(list.items, operation, client, signal));
    case 'split': {
      const lengths = lengthsOf(first.shape[operation.axis] as number, second, await numbers(1));
      const parts = await cut(first.tensor as Tensor, lengths, operation, client, signal);
      return slotOf(first, Sequence.of(parts));
    }
  }
}

function slotOf({ dtype }: Pick<Slot, 'dtype'>, sequence: Sequence): Slot {
  return { dtype, shape: [], sequence };
}

function tensorSlot(tensor: Tensor): Slot {
  return { dtype: tensor.dtype, shape: tensor.shape, tensor };
}

/** A position that may count from the end, among `count` items, and is at most `last`. */
export function positionAmong(given: readonly number[], count: number, last = count - 1): number {
  const [position] = given;
  if (position === undefined || given.length > 1) {
    throw invalid(`it needs one number where it has ${given.length}`);
  }
  if (position >= -count && position <= last) return position < 0 ? position + count : position;
  throw invalid(`a position must be from ${-count} to ${last}, but is ${position}`);
}

/** A vector lists the lengths, and a scalar is that of each part but the last. */
function lengthsOf(size: number, slot: Slot | undefined, given: number[] = [1]): number[] {
  if (slot?.shape.length) {
    checkLengths(given, size);
    return given;
  }
  const length = given[0] as number;
  return chunksOf(size, length, chunkCount(size, length) as number) as number[];
}

/** How many parts of `length` cover `size`. */
export function chunkCount(size: dims.Dim, length: number): dims.Dim {
  if (length < 1) throw invalid(`a length must be 1 or more, but is ${length}`);
  return dims.ceilDivide(size, length);
}

/** The lengths of those `count` parts. */
export function chunksOf(size: dims.Dim, length: number, count: number): dims.Dim[] {
  checkItemCount(count);
  return axesFrom(0, count).map((at) =>
    at < count - 1 ? length : dims.subtract(size, at * length),
  );
}

/** Throws unless they are the lengths of parts of `size`. */
export function checkLengths(lengths: readonly dims.Dim[], size: dims.Dim): void {
  if (!lengths.some((length) => dims.less(length, 0)) && dims.equal(dims.sum(lengths), size))
    return;
  throw invalid(
    `a size of ${dims.present(size)} does not split into parts of ${dims.format(lengths)}`,
  );
}
