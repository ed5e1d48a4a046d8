// MPNet: a RoBERTa with no segments, whose scores have a bias for each head and distance.

import { add, gather, listed, maximum, minimum, transpose } from '@tensorport/graph/ir';
import { type Checkpoint, COUNT } from '@tensorport/llm/tools';
import { roberta } from './bert.js';
import type { EncoderArchitecture } from './network.js';
import { distances } from './passes.js';
import { readStack, type Stack } from './stack.js';

/** Transformers heeds no setting for any of these. */
const PADDING = 1;
const BUCKETS = 32;
const FARTHEST = 128;

/** Each side has half the buckets. Of those, half are for one distance each, and the rest widen evenly. */
function bucketOf(distance: number): number {
  const [side, exact, size] = [BUCKETS / 2, BUCKETS / 4, Math.abs(distance)];
  const wide = Math.floor((exact * Math.log2(size / exact)) / Math.log2(FARTHEST / exact));
  return (distance > 0 ? side : 0) + (size < exact ? size : Math.min(exact + wide, side - 1));
}

function readBias({ settings, tensors }: Checkpoint): NonNullable<Stack['bias']> {
  const count = settings.get('relative_attention_num_buckets', COUNT);
  if (count < BUCKETS) throw settings.unsupported('relative_attention_num_buckets');
  const table = tensors.matrix('attn_rel_b', count, settings.get('num_attention_heads', COUNT));
  const buckets = Array.from({ length: 2 * FARTHEST + 1 }, (_, at) => bucketOf(at - FARTHEST));
  const indices = listed('int64', [buckets.length], buckets);
  return (length) => {
    const places = add(minimum(maximum(distances(length), -FARTHEST), FARTHEST), FARTHEST);
    return gather(transpose(table.rowsAt(indices), [1, 0]), places, 1);
  };
}

export const mpnet: EncoderArchitecture = {
  ...roberta,
  modelTypes: ['mpnet'],
  defaults: { ...roberta.defaults, vocab_size: 30_527, relative_attention_num_buckets: BUCKETS },
  prefixes: ['', 'mpnet.'],
  names: {
    ...roberta.names,
    attn_rel_b: ['encoder.relative_attention_bias'],
    attn_q: ['attention.attn.q'],
    attn_k: ['attention.attn.k'],
    attn_v: ['attention.attn.v'],
    attn_output: ['attention.attn.o'],
    attn_output_norm: ['attention.LayerNorm'],
  },
  firstPosition: () => PADDING + 1,
  read: (checkpoint) => readStack(checkpoint, { padding: PADDING, bias: readBias(checkpoint) }),
};
