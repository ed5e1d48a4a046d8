import { badFile, invalid } from '../../errors.js';
import * as dims from '../../ir/dim.js';
import { add, convert, equal } from '../../ir/elementwise.js';
import { broadcast } from '../../ir/layout.js';
import { iota, scalar } from '../../ir/literal.js';
import { reduce } from '../../ir/reduce.js';
import { describe, sizeOf, type Value } from '../../ir/value.js';
import { layerNorm, rmsNorm } from '../moments.js';
import { operator } from '../operator.js';
import { rowsAt } from '../rotation.js';
import { perFeature, withBias } from './features.js';

const EPSILON = 1e-12;

export const SkipLayerNormalization = operator([3, 5], ({ inputs, attributes }) => {
  const [x, skip, scale, shift, bias] = inputs;
  const sum = skipped(x, skip, bias);
  const epsilon = attributes.float('epsilon', EPSILON);
  return [...layerNorm(sum, lastAxis(sum), epsilon, perFeature(scale, sum), shift), sum];
});

export const SkipSimplifiedLayerNormalization = operator([3, 4], ({ inputs, attributes }) => {
  const [x, skip, scale, bias] = inputs;
  const sum = skipped(x, skip, bias);
  const epsilon = attributes.float('epsilon', EPSILON);
  const [y, inverse] = rmsNorm(sum, lastAxis(sum), epsilon, perFeature(scale, sum));
  return [y, broadcast(scalar(inverse.dtype, 0), inverse.shape), inverse, sum];
});

function skipped(x: Value, skip: Value, bias: Value | undefined): Value {
  return withBias(add(x, broadcast(skip, x.shape)), bias);
}

function lastAxis({ shape }: Value): number[] {
  return [shape.length - 1];
}

export const EmbedLayerNormalization = operator([1, 9], ({ inputs, attributes, label }) => {
  const [ids, segmentIds, words, positions, segments, scale, shift, mask, givenPlaces] = inputs;
  if (!words || !positions || !scale || !shift) throw badFile('it lacks one of its weights');
  if (!segmentIds !== !segments) throw badFile('it has only one of the inputs for segments');
  const odd = [ids, segmentIds, mask].find(
    (x) => x && (x.shape.length !== 2 || !dims.equalShapes(x.shape, ids.shape)),
  );
  if (odd) throw invalid(`it needs the same [batch, length] throughout, but has ${describe(odd)}`);
  attributes.ignore('mask_index_type');

  const places = givenPlaces ?? iota('int32', [sizeOf(ids, 1)], 0);
  const placed = add(rowsAt(words, ids, label), rowsAt(positions, places, label));
  const sum = segments && segmentIds ? add(placed, rowsAt(segments, segmentIds, label)) : placed;
  const [y] = layerNorm(sum, [2], attributes.float('epsilon', EPSILON), scale, shift);
  const lengths = mask
    ? reduce(convert(equal(mask, 1), 'int32'), 'add', [1])
    : broadcast(scalar('int32', 0), [sizeOf(ids, 0)]);
  return [y, lengths, sum];
});
