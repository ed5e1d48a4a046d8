// Operators that put the elements of windows back where they came from.

import { badFile, invalid, unsupported } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import { type Dim, format } from '@tensorport/graph/dims';
import {
  add,
  axesFrom,
  broadcast,
  check,
  iota,
  multiply,
  reshape,
  scalar,
  sizeOf,
  slice,
  slide,
  transpose,
} from '@tensorport/graph/ir';
import { intsIn, shapeIn } from './arguments.js';
import { checkRank, checkShape } from './expectations.js';
import { operator } from './operator.js';
import { scatterPoints } from './positions.js';
import { kernelShapeIn, listIn, paddedSpace, placementOf, spaceOf } from './sliding.js';

export const Col2Im = operator(3, ({ inputs: [x, imageShape, blockShape], attributes }) => {
  checkRank('the input', x, 3);
  const [space, block] = [shapeIn(imageShape), intsIn(blockShape)];
  const rank = space.length;
  if (rank === 0 || block.length !== rank || block.some((size) => size < 1)) {
    throw invalid(`the block ${format(block)} does not suit the image ${format(space)}`);
  }
  const placement = placementOf(space, block, attributes);
  const padded = paddedSpace(space, placement);
  const places = slide(padded, block, placement);
  const [batch, count] = [sizeOf(x, 0), dims.product(block)];
  const channels = dims.floorDivide(sizeOf(x, 1), count);
  checkShape('the input', x, [batch, dims.multiply(channels, count), dims.product(places)]);

  const points = [...block, ...places];
  const coordinates = block.map((_, axis) =>
    add(
      multiply(iota('int64', points, axis), placement.dilations[axis] as number),
      multiply(iota('int64', points, axis + rank), placement.strides[axis] as number),
    ),
  );
  const blocks = reshape(x, [batch, channels, ...points]);
  const updates = transpose(blocks, [...axesFrom(2, 2 * rank), 0, 1]);
  const blank = broadcast(scalar(x.dtype, 0), [...padded, batch, channels]);
  const sums = scatterPoints(blank, coordinates, updates, 'add');
  const image = slice(sums, [...placement.before, 0, 0], [...space, batch, channels]);
  return transpose(image, [rank, rank + 1, ...axesFrom(0, rank)]);
});

export const MaxUnpool = operator([2, 3], ({ inputs: [x, indices, stated], attributes, label }) => {
  if (indices.dtype !== 'int64') throw badFile(`the indices must be int64, not ${indices.dtype}`);
  checkShape('the indices', indices, x.shape);
  const rank = spaceOf(x).length;
  const kernel = kernelShapeIn(attributes, rank);
  const strides = listIn(attributes, 'strides', rank, 1);
  const pads = listIn(attributes, 'pads', 2 * rank, 0);
  const space = spaceOf(x).map((length, axis): Dim => {
    const reach = dims.multiply(dims.subtract(length, 1), strides[axis] as number);
    const padding = (pads[axis] as number) + (pads[axis + rank] as number);
    return dims.add(reach, (kernel[axis] as number) - padding);
  });
  const shape = [...x.shape.slice(0, 2), ...space];
  if (space.some((length) => dims.less(length, 0))) {
    throw invalid(`the result would have the shape ${format(shape)}`);
  }
  // Releases of the standard disagree on which of the two shapes the indices count in.
  if (stated && !dims.equalShapes(shapeIn(stated), shape)) {
    throw unsupported(`an output_shape other than ${format(shape)}`);
  }

  const count = dims.product(shape);
  const problem = `${label}: an index must be from {low} to {high}, but is {found}`;
  const checked = check(indices, indices, { low: 0, high: dims.subtract(count, 1), problem });
  const blank = broadcast(scalar(x.dtype, 0), [count]);
  return reshape(scatterPoints(blank, [checked], x, 'replace'), shape);
});
