// Operators that put the elements of windows back where they came from.

import { invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import { format } from '@tensorport/graph/dims';
import {
  add,
  axesFrom,
  broadcast,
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
import { paddedSpace, placementOf } from './sliding.js';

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
