import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  axesFrom,
  checkItemCount,
  concat,
  contentOf,
  is,
  isInteger,
  itemsOf,
  narrow,
  optional,
  reshape,
  scalar,
  sequence,
  sizeOf,
  type Value,
} from '@tensorport/graph/ir';
import { axisIn, numberIn, shapeIn, subgraph } from './arguments.js';
import { allOf, onContainers, operator } from './operator.js';

/** A position that may count from the end, among `count` items, and is at most `last`. */
function positionIn(given: Value, count: number, last = count - 1): number {
  if (is(given, 'container') || !isInteger(given.dtype)) {
    throw badFile('a position must be a tensor of integers');
  }
  const position = numberIn(given);
  if (position >= -count && position <= last) return position < 0 ? position + count : position;
  throw invalid(`a position must be from ${-count} to ${last}, but is ${position}`);
}

export const SequenceEmpty = operator(0, ({ attributes }) =>
  sequence(attributes.dtype('dtype', 'float32'), []),
);

export const SequenceConstruct = operator([1, Infinity], ({ inputs }) =>
  sequence(inputs[0].dtype, allOf(inputs)),
);

export const SequenceLength = onContainers(1, ({ inputs: [list] }) =>
  scalar('int64', itemsOf(list).length),
);

export const SequenceAt = onContainers(2, ({ inputs: [list, position] }) => {
  const items = itemsOf(list);
  return items[positionIn(position, items.length)] as Value;
});

export const SequenceInsert = onContainers([2, 3], ({ inputs: [list, item, position] }) => {
  const items = itemsOf(list);
  const at = position ? positionIn(position, items.length, items.length) : items.length;
  return sequence(list.dtype, items.toSpliced(at, 0, item));
});

export const SequenceErase = onContainers([1, 2], ({ inputs: [list, position] }) => {
  const items = itemsOf(list);
  const at = positionIn(position ?? scalar('int64', -1), items.length);
  return sequence(list.dtype, items.toSpliced(at, 1));
});

export const ConcatFromSequence = onContainers(1, ({ inputs: [list], attributes }) => {
  const items = itemsOf(list);
  const added = Number(attributes.flag('new_axis'));
  if (!items[0]) throw invalid('the sequence is empty');
  const axis = axisIn(items[0].shape.length + added, attributes.int('axis'));
  return concat(added ? items.map((x) => reshape(x, x.shape.toSpliced(axis, 0, 1))) : items, axis);
});

export const SplitToSequence = operator([1, 2], ({ inputs: [x, split], attributes }) => {
  const axis = axisIn(x.shape.length, attributes.int('axis', 0));
  const keepsAxis = attributes.flag('keepdims', true) || split;
  const size = sizeOf(x, axis);
  const lengths = split?.shape.length
    ? shapeIn(split)
    : chunksOf(size, split ? numberIn(split) : 1);
  if (!dims.equal(dims.sum(lengths), size)) {
    throw invalid(`the lengths ${dims.format(lengths)} do not add up to ${dims.present(size)}`);
  }
  let end: dims.Dim = 0;
  const items = lengths.map((length) => {
    const item = narrow(x, axis, end, length);
    end = dims.add(end, length);
    return keepsAxis ? item : reshape(item, x.shape.toSpliced(axis, 1));
  });
  return sequence(x.dtype, items);
});

function chunksOf(size: dims.Dim, length: number): dims.Dim[] {
  if (length < 1) throw invalid(`a length must be 1 or more, but is ${length}`);
  const count = dims.exact(dims.ceilDivide(size, length));
  checkItemCount(count);
  return axesFrom(0, count).map((at) =>
    at < count - 1 ? length : dims.subtract(size, at * length),
  );
}

export const SequenceMap = onContainers([1, Infinity], ({ inputs, attributes, outputCount }) => {
  if (inputs.includes(undefined)) throw badFile('it leaves out an input of its body');
  const body = subgraph(attributes, 'body', inputs.length);
  if (body.outputs.length < outputCount) {
    throw badFile(`its body must have ${outputCount} outputs, but has ${body.outputs.length}`);
  }
  return { each: body };
});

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
