// Sequences and optionals. An operator works on the items where the tracer knows them and the position,
// and otherwise defers to the executor.

import { badFile, invalid, TEXT_CODE } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  checkItem,
  concat,
  contentOf,
  isInteger,
  itemsOf,
  MAX_KNOWN_ITEMS,
  optional,
  partsAlong,
  reshape,
  scalar,
  sequence,
  sizeOf,
  type Value,
} from '@tensorport/graph/ir';
import { checkLengths, chunkCount, chunksOf, positionAmong } from '@tensorport/graph/trace';
import { STRING_TYPE } from '../read/graph.js';
import { axisIn, numberIn, shapeIn } from './arguments.js';
import { deferred, itemAt, lengthOf, settledIn } from './items.js';
import { allOf, type Operator, onContainers, operator } from './operator.js';
import { namesStrings } from './text/movers.js';

export const SequenceEmpty: Operator = {
  ...operator(0, ({ attributes }) => {
    const isText = attributes.int('dtype', 0) === STRING_TYPE;
    return sequence(isText ? TEXT_CODE : attributes.dtype('dtype', 'float32'), []);
  }),
  text: { gives: (node) => [namesStrings(node, 'dtype')] },
};

export const SequenceConstruct = operator([1, Infinity], ({ inputs }) =>
  sequence(inputs[0].dtype, allOf(inputs)),
);

export const SequenceLength = onContainers(1, ({ inputs: [list] }) => lengthOf(list));

export const SequenceAt = onContainers(2, ({ inputs: [list, position] }) => itemAt(list, position));

export const SequenceInsert = onContainers([2, 3], ({ inputs: [list, item, position] }) => {
  const items = itemsOf(list);
  const given = position ? settledIn(position) : items && [items.length];
  checkItem(list.dtype, item);
  if (!items || !given || items.length >= MAX_KNOWN_ITEMS)
    return deferred('insert', [list, item], position);
  return sequence(
    list.dtype,
    items.toSpliced(positionAmong(given, items.length, items.length), 0, item),
  );
});

export const SequenceErase = onContainers([1, 2], ({ inputs: [list, position] }) => {
  const [items, given] = [itemsOf(list), position ? settledIn(position) : [-1]];
  if (!items || !given) return deferred('erase', [list], position);
  return sequence(list.dtype, items.toSpliced(positionAmong(given, items.length), 1));
});

export const ConcatFromSequence = onContainers(1, ({ inputs: [list], attributes }) => {
  const items = itemsOf(list);
  const [given, addsAxis] = [attributes.int('axis'), attributes.flag('new_axis')];
  if (!items)
    return { deferred: { operation: { kind: 'concat', axis: given, addsAxis }, operands: [list] } };
  if (!items[0]) throw invalid('the sequence is empty');
  const axis = axisIn(items[0].shape.length + Number(addsAxis), given);
  return concat(
    addsAxis ? items.map((x) => reshape(x, x.shape.toSpliced(axis, 0, 1))) : items,
    axis,
  );
});

export const SplitToSequence = operator([1, 2], ({ inputs: [x, split], attributes }) => {
  const axis = axisIn(x.shape.length, attributes.int('axis', 0));
  const keepsAxis = attributes.flag('keepdims', true) || split !== undefined;
  if (split && !isInteger(split.dtype))
    throw badFile(`it needs integers where it has ${split.dtype}`);
  const lengths = lengthsOfParts(sizeOf(x, axis), split);
  if (!lengths) {
    return {
      deferred: { operation: { kind: 'split', axis, keepsAxis }, operands: [x], numbers: split },
    };
  }
  checkLengths(lengths, sizeOf(x, axis));
  const parts = partsAlong(x, axis, lengths);
  return sequence(
    x.dtype,
    keepsAxis ? parts : parts.map((part) => reshape(part, x.shape.toSpliced(axis, 1))),
  );
});

/** Absent if the trace leaves their number open, or there are too many. */
function lengthsOfParts(size: dims.Dim, split: Value | undefined): dims.Dim[] | undefined {
  const known = (count: dims.Dim): number | undefined =>
    dims.present(count) <= MAX_KNOWN_ITEMS ? dims.settled(count) : undefined;
  if (split?.shape.length)
    return known(dims.product(split.shape)) === undefined ? undefined : shapeIn(split);
  const length = split ? numberIn(split) : 1;
  const count = known(chunkCount(size, length));
  return count === undefined ? undefined : chunksOf(size, length, count);
}

export const Optional = onContainers([0, 1], ({ inputs: [content], attributes }) => {
  attributes.ignore('type');
  return optional(content);
});

export const OptionalHasElement = onContainers([0, 1], ({ inputs: [given] }) =>
  scalar('bool', Number(contentOf(given) !== undefined)),
);

export const OptionalGetElement = onContainers(1, ({ inputs: [given] }) => {
  const content = contentOf(given);
  if (!content) throw invalid('the optional is empty');
  return content;
});
