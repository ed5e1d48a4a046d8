// What the dynamic quantizer makes of the nodes of onnxruntime's optimizer for transformers.

import { badFile } from '@tensorport/graph';
import type { Value } from '@tensorport/graph/ir';
import { operator } from '../../operator.js';
import { rowsAt } from '../../rotation.js';
import { perTensor } from '../../scales.js';
import { embed, type Rows } from '../embedding.js';
import { normalized } from '../features.js';
import { attendProjected } from '../language/self-attention.js';
import { realProduct } from '../real-product.js';
import { mappingOf, realOf } from './codes.js';

export const QAttention = operator([5, 9], ({ inputs, attributes }) => {
  const [x, weights, bias, xScale, scale, mask, xZero, zero, past] = inputs;
  const projected = realProduct(
    [x, perTensor(xScale), xZero && perTensor(xZero)],
    [weights, scale, zero],
    bias,
  );
  return attendProjected(projected, { mask, past }, attributes);
});

/** Where its weights are among the inputs. Their scales follow the mask, and their zero points the scales. */
const [WORDS, POSITIONS, SEGMENTS, SCALE, SHIFT, MASK] = [2, 3, 4, 5, 6, 7];

/** Only the rows that are asked for become real. */
export const QEmbedLayerNormalization = operator([1, 18], ({ inputs, attributes, label }) => {
  const weight = (at: number, choose = (codes: Value): Value => codes): Value => {
    const codes = inputs[at];
    if (!codes) throw badFile(`it lacks input ${at}`);
    return realOf(choose(codes), mappingOf(codes, inputs[at + 6], inputs[at + 11]));
  };
  const rowsOf =
    (at: number): Rows =>
    (places) =>
      weight(at, (table) => rowsAt(table, places, label));
  const { sum, lengths } = embed(
    { ids: inputs[0], segmentIds: inputs[1], mask: inputs[MASK] },
    {
      words: rowsOf(WORDS),
      positions: rowsOf(POSITIONS),
      segments: inputs[SEGMENTS] && rowsOf(SEGMENTS),
    },
  );
  // The quantizer keeps this attribute of EmbedLayerNormalization.
  attributes.ignore('mask_index_type');
  return [normalized(sum, weight(SCALE), weight(SHIFT), attributes)[0], lengths];
});
