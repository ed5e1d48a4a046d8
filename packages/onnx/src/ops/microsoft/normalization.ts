import { badFile } from '@tensorport/graph';
import { add, broadcast, convert, scalar, type Value } from '@tensorport/graph/ir';
import { checkFloats } from '../expectations.js';
import { rmsNorm, wideFloat } from '../moments.js';
import { operator } from '../operator.js';
import { rowsAt } from '../rotation.js';
import { embed, type Rows } from './embedding.js';
import { EPSILON, lastAxis, normalized, wideFeatures, withBias } from './features.js';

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

export const EmbedLayerNormalization = operator([1, 9], ({ inputs, attributes, label }) => {
  const [ids, segmentIds, words, positions, segments, scale, shift, mask, places] = inputs;
  if (!words || !positions || !scale || !shift) throw badFile('it lacks one of its weights');
  checkFloats(words, positions, segments, scale, shift);
  attributes.ignore('mask_index_type');
  const rowsOf =
    (table: Value): Rows =>
    (places) =>
      wideFloat(rowsAt(table, places, label));
  const { sum, lengths } = embed(
    { ids, segmentIds, mask, places },
    { words: rowsOf(words), positions: rowsOf(positions), segments: segments && rowsOf(segments) },
  );
  const [y] = normalized(sum, scale, shift, attributes);
  return [convert(y, words.dtype), lengths, convert(sum, words.dtype)];
});
