import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  broadcast,
  convert,
  describe,
  equal,
  iota,
  reduce,
  scalar,
  sizeOf,
  type Value,
} from '@tensorport/graph/ir';
import type { Attributes } from '../attributes.js';
import { checkFloats, checkShape } from '../expectations.js';
import { layerNorm, rmsNorm, wideFloat } from '../moments.js';
import { operator } from '../operator.js';
import { rowsAt } from '../rotation.js';
import { perFeature, withBias } from './features.js';

const EPSILON = 1e-12;

export const SkipLayerNormalization = operator([3, 5], ({ inputs, attributes }) => {
  const [x, skip, scale, shift, bias] = inputs;
  checkFloats(x, skip, scale, shift, bias);
  const sum = skipped(x, skip, bias);
  const [y, mean, inverse] = normalized(sum, scale, shift, attributes);
  return [convert(y, x.dtype), mean, inverse, convert(sum, x.dtype)];
});

export const SkipSimplifiedLayerNormalization = operator([3, 4], ({ inputs, attributes }) => {
  const [x, skip, scale, bias] = inputs;
  checkFloats(x, skip, scale, bias);
  const sum = skipped(x, skip, bias);
  const epsilon = attributes.float('epsilon', EPSILON);
  const [y, inverse] = rmsNorm(sum, lastAxis(sum), epsilon, wideFeatures(scale, sum));
  const mean = broadcast(scalar(inverse.dtype, 0), inverse.shape);
  return [convert(y, x.dtype), mean, inverse, convert(sum, x.dtype)];
});

/** The sum stays wide: in 16 bits it could overflow, or round away the differences between features. */
function skipped(x: Value, skip: Value, bias: Value | undefined): Value {
  return withBias(add(wideFloat(x), broadcast(wideFloat(skip), x.shape)), bias && wideFloat(bias));
}

function normalized(
  sum: Value,
  scale: Value,
  shift: Value | undefined,
  attributes: Attributes,
): ReturnType<typeof layerNorm> {
  const epsilon = attributes.float('epsilon', EPSILON);
  return layerNorm(
    sum,
    lastAxis(sum),
    epsilon,
    wideFeatures(scale, sum),
    shift && wideFeatures(shift, sum),
  );
}

function wideFeatures(vector: Value, x: Value): Value {
  return wideFloat(perFeature(vector, x));
}

function lastAxis({ shape }: Value): number[] {
  return [shape.length - 1];
}

export const EmbedLayerNormalization = operator([1, 9], ({ inputs, attributes, label }) => {
  const [ids, segmentIds, words, positions, segments, scale, shift, mask, givenPlaces] = inputs;
  if (!words || !positions || !scale || !shift) throw badFile('it lacks one of its weights');
  if (segmentIds && !segments) throw badFile('it has segment_ids but no segment_embedding');
  checkFloats(words, positions, segments, scale, shift);
  const odd = [ids, segmentIds, mask].find(
    (x) => x && (x.shape.length !== 2 || !dims.equalShapes(x.shape, ids.shape)),
  );
  if (odd) throw invalid(`it needs the same [batch, length] throughout, but has ${describe(odd)}`);
  attributes.ignore('mask_index_type');
  if (givenPlaces) {
    const rows = dims.equal(givenPlaces.shape[0] ?? 0, 1) ? 1 : sizeOf(ids, 0);
    checkShape('position_ids', givenPlaces, ids.shape.with(0, rows));
  }

  const rowsOf = (table: Value, places: Value): Value => wideFloat(rowsAt(table, places, label));
  const places = givenPlaces ?? iota('int32', [sizeOf(ids, 1)], 0);
  const placed = add(rowsOf(words, ids), rowsOf(positions, places));
  const sum = segments ? add(placed, rowsOf(segments, segmentIds ?? scalar('int32', 0))) : placed;
  const [y] = normalized(sum, scale, shift, attributes);
  const lengths = mask
    ? reduce(convert(equal(mask, 1), 'int32'), 'add', [1])
    : broadcast(scalar('int32', 0), [sizeOf(ids, 0)]);
  return [convert(y, words.dtype), lengths, convert(sum, words.dtype)];
});
