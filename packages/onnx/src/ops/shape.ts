import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  axesFrom,
  broadcast,
  broadcastShapes,
  concat,
  describe,
  partsAlong,
  reshape,
  scalar,
  sizeOf,
  transpose,
  type Value,
  vector,
} from '@tensorport/graph/ir';
import { axesIn, axisIn, axisSetIn, intsFrom, shapeIn, sizesIn } from './arguments.js';
import type { Attributes } from './attributes.js';
import { allOf, operator } from './operator.js';

export const Shape = operator(1, ({ inputs: [x], attributes }) =>
  vector(x.shape.slice(attributes.int('start', 0), attributes.int('end', x.shape.length))),
);

export const Size = operator(1, ({ inputs: [x] }) => scalar('int64', dims.product(x.shape)));

export const Reshape = operator([1, 2], ({ inputs: [x, target], attributes }) => {
  const given = target ? sizesIn(target) : attributes.ints('shape');
  const problem = (): Error =>
    invalid(`${dims.format(x.shape)} cannot be reshaped to ${dims.format(given)}`);
  const copiesZeros = !attributes.flag('allowzero');
  const sizes = given.map((size, axis) => {
    const own = x.shape[axis];
    // A zero copies a zero where the axis is a multiple of the size, so no guard need tell them apart.
    const isMoot = own !== undefined && !dims.isNumber(size) && dims.isMultiple(own, size);
    const chosen = copiesZeros && !isMoot && dims.equal(size, 0) ? own : size;
    if (chosen === undefined || dims.less(chosen, -1)) throw problem();
    return chosen;
  });
  const [free, ...others] = axesFrom(0, sizes.length).filter((axis) =>
    dims.less(sizes[axis] as dims.Dim, 0),
  );
  if (free === undefined) return reshape(x, sizes);

  const stated = sizes.with(free, 1);
  const isEmpty = dims.equal(dims.product(stated), 0);
  if (others.length > 0 || (isEmpty && copiesZeros)) throw problem();
  // Any size would fit beside a zero. PyTorch's exports meet this in an empty batch, and ONNX Runtime
  // then takes the size that fits when the zeros are left out.
  const [count, taken] = [x.shape, stated].map((shape) =>
    dims.product(isEmpty ? shape.filter((size) => !dims.equal(size, 0)) : shape),
  ) as [dims.Dim, dims.Dim];
  const rest = dims.floorDivide(count, taken);
  if (!dims.equal(dims.multiply(rest, taken), count)) throw problem();
  return reshape(x, sizes.with(free, rest));
});

export const Flatten = operator(1, ({ inputs: [x], attributes }) => {
  const given = attributes.int('axis', 1);
  const axis = given === x.shape.length ? given : axisIn(x.shape.length, given);
  return reshape(x, [dims.product(x.shape.slice(0, axis)), dims.product(x.shape.slice(axis))]);
});

export const Squeeze = operator([1, 2], ({ inputs: [x, input], attributes }) => {
  const given = intsFrom(input, attributes, 'axes');
  const all = axesFrom(0, x.shape.length);
  const isOne = (axis: number): boolean => dims.equal(sizeOf(x, axis), 1);
  const axes = given?.length ? axisSetIn(x.shape.length, given) : all.filter(isOne);
  if (!axes.every(isOne)) {
    throw invalid(`the axes [${axes.join(', ')}] of ${dims.format(x.shape)} must have a size of 1`);
  }
  return reshape(
    x,
    x.shape.filter((_, axis) => !axes.includes(axis)),
  );
});

export const Unsqueeze = operator([1, 2], ({ inputs: [x, input], attributes }) => {
  const given = intsFrom(input, attributes, 'axes');
  if (!given) throw badFile('it has no axes');
  const axes = axesIn(x.shape.length + given.length, given).sort((a, b) => a - b);
  return reshape(
    x,
    axes.reduce((shape, axis) => shape.toSpliced(axis, 0, 1), x.shape),
  );
});

export const Transpose = operator(1, ({ inputs: [x], attributes }) => {
  const rank = x.shape.length;
  const permutation = attributes.ints('perm', axesFrom(0, rank).reverse());
  if (permutation.length !== rank) {
    throw invalid(`perm has ${permutation.length} axes, but the input has ${rank}`);
  }
  return transpose(x, axesIn(rank, permutation));
});

export const Expand = operator(2, ({ inputs: [x, shape] }) =>
  broadcast(x, broadcastShapes([x.shape, shapeIn(shape)])),
);

export const Concat = operator([1, Infinity], ({ inputs, attributes, opset }) => {
  const axis = attributes.int('axis', opset < 4 ? 1 : undefined);
  const parts = joinable(allOf(inputs), axis);
  return concat(parts, axisIn((parts[0] as Value).shape.length, axis));
});

/**
 * The parts without those empty ones whose shapes do not suit the rest. PyTorch starts a list with an empty
 * vector, and a loop that never runs cannot know the shape of its rows.
 */
function joinable(parts: readonly Value[], axis: number): readonly Value[] {
  const rest = ({ shape }: Value): dims.Dim[] => shape.toSpliced(axis, 1);
  const suits = (a: Value, b: Value): boolean =>
    a.shape.length === b.shape.length && dims.equalShapes(rest(a), rest(b));
  const [first] = parts as [Value];
  if (parts.every((part) => suits(part, first))) return parts;
  const isEmpty = ({ shape }: Value): boolean => shape.some((size) => dims.equal(size, 0));
  const hasAxis = ({ shape }: Value): boolean => shape.at(axis) !== undefined;
  const pattern = parts.find((part) => !isEmpty(part)) ?? parts.find(hasAxis) ?? first;
  return parts.filter((part) => suits(part, pattern) || !isEmpty(part));
}

export const Split = operator([1, 2], ({ inputs: [x, split], attributes, opset, outputCount }) => {
  const axis = axisIn(x.shape.length, attributes.int('axis', 0));
  const size = sizeOf(x, axis);
  const given = split ? sizesIn(split) : attributes.optionalInts('split');
  if (attributes.int('num_outputs', outputCount) !== outputCount) {
    throw badFile(`num_outputs differs from its ${outputCount} outputs`);
  }
  const lengths = given?.length ? given : evenParts(size, outputCount, opset >= 18);
  const isWhole = lengths.length === outputCount && dims.equal(dims.sum(lengths), size);
  if (!isWhole || lengths.some((length) => dims.less(length, 0))) {
    throw invalid(
      `a size of ${dims.present(size)} does not split into ${outputCount} parts of ${dims.format(lengths)}`,
    );
  }
  return partsAlong(x, axis, lengths);
});

function evenParts(size: dims.Dim, count: number, lastMayBeShort: boolean): dims.Dim[] {
  const length = dims.ceilDivide(size, count);
  const last = lastMayBeShort ? dims.subtract(size, dims.multiply(length, count - 1)) : length;
  return axesFrom(1, count).map((part) => (part < count ? length : last));
}

export const Tile = operator(2, ({ inputs: [x, input] }) => {
  const repeats = shapeIn(input);
  if (repeats.length !== x.shape.length) {
    throw invalid(`${describe(x)} needs a repeat for each axis, but has ${dims.format(repeats)}`);
  }
  const pairs = repeats.map((count, axis) => [count, sizeOf(x, axis)]);
  const ownAxes = pairs.map((_, axis) => 2 * axis + 1);
  return reshape(broadcast(x, pairs.flat(), ownAxes), pairs.map(dims.product));
});

export const DepthToSpace = operator(1, ({ inputs: [x], attributes }) => {
  const { batch, channels, height, width, block } = blocksOf(x, attributes);
  const depth = partsOf(channels, block * block);
  const blocks =
    attributes.choice('mode', ['DCR', 'CRD']) === 'DCR'
      ? transpose(reshape(x, [batch, block, block, depth, height, width]), [0, 3, 4, 1, 5, 2])
      : transpose(reshape(x, [batch, depth, block, block, height, width]), [0, 1, 4, 2, 5, 3]);
  return reshape(blocks, [batch, depth, dims.multiply(height, block), dims.multiply(width, block)]);
});

export const SpaceToDepth = operator(1, ({ inputs: [x], attributes }) => {
  const { batch, channels, height, width, block } = blocksOf(x, attributes);
  const [rows, columns] = [partsOf(height, block), partsOf(width, block)];
  const blocks = reshape(x, [batch, channels, rows, block, columns, block]);
  const depth = dims.multiply(channels, block * block);
  return reshape(transpose(blocks, [0, 3, 5, 1, 2, 4]), [batch, depth, rows, columns]);
});

function blocksOf(x: Value, attributes: Attributes) {
  const block = attributes.int('blocksize');
  if (block < 1) throw badFile(`blocksize must be at least 1, but is ${block}`);
  if (x.shape.length !== 4) throw invalid(`the input must have four axes, but is ${describe(x)}`);
  const [batch, channels, height, width] = x.shape as [dims.Dim, dims.Dim, dims.Dim, dims.Dim];
  return { batch, channels, height, width, block };
}

/** How many parts of `length` make up `size`. */
function partsOf(size: dims.Dim, length: number): dims.Dim {
  const count = dims.floorDivide(size, length);
  if (dims.equal(dims.multiply(count, length), size)) return count;
  throw invalid(`a size of ${dims.present(size)} is not a multiple of ${length}`);
}
