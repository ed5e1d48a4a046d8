import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import { concat, describe, narrow, reshape, sizeOf, type Value } from '@tensorport/graph/ir';
import { sizeIn } from '../../arguments.js';
import { afterPast, shareOf, splitHeads } from '../../heads.js';
import { type Call, operator } from '../../operator.js';
import { matMul } from '../../products.js';
import { withBias } from '../features.js';
import { attendMasked, inThree, type Three } from './masked.js';
import { attendProjected } from './self-attention.js';
import { throughBeams, writtenInto } from './shared-past.js';

export const Attention = operator([2, 7], ({ inputs, attributes }) => {
  const [x, weights, bias, mask, past, scoreBias, pastLength] = inputs;
  const projected = withBias(matMul(x, weights), bias);
  return attendProjected(projected, { mask, past, scoreBias, pastLength }, attributes);
});

export const MultiHeadAttention = operator([1, 10], (call) => {
  const [bias, mask, scoreBias, pastKey, pastValue, pastLength, beams] = call.inputs.slice(3);
  return attendWithPast(call, { bias, mask, scoreBias, pastKey, pastValue, pastLength, beams });
});

export const DecoderMaskedMultiHeadAttention = operator([1, 11], (call) => {
  const [mask, scoreBias, pastKey, pastValue, pastLength, , beams, bias] = call.inputs.slice(3);
  // The inputs and the outputs say the same, and cache_indirection has the beam's width.
  call.attributes.ignore('output_qk', 'past_present_share_buffer');
  return attendWithPast(call, { bias, mask, scoreBias, pastKey, pastValue, pastLength, beams });
});

type Extras = Record<
  'bias' | 'mask' | 'scoreBias' | 'pastKey' | 'pastValue' | 'pastLength' | 'beams',
  Value | undefined
>;

/** The output, the present keys and values, and the scores. A past whose length is given has room after it. */
function attendWithPast(call: Call<1>, extras: Extras): Value[] {
  const { bias, mask, scoreBias, pastKey, pastValue, pastLength, beams } = extras;
  if (!pastKey !== !pastValue) throw badFile('it has only one of past_key and past_value');
  const [query, newKey, newValue] = headsIn(call, bias);
  const stored = pastKey ? sizeOf(pastKey, 2) : 0;
  const offset = pastKey && pastLength ? sizeIn(pastLength) : stored;
  const extend = (past: Value | undefined, rows: Value): [present: Value, seen: Value] => {
    if (!past || !pastLength) return Array(2).fill(afterPast(past, rows)) as [Value, Value];
    const present = writtenInto(past, rows, offset);
    const earlier = beams
      ? throughBeams(past, beams, offset, call.label)
      : narrow(past, 2, 0, offset);
    return [present, concat([earlier, rows], 2)];
  };
  const [[keys, key], [values, value]] = [extend(pastKey, newKey), extend(pastValue, newValue)];
  const [output, scores] = attendMasked(
    [query, key, value],
    offset,
    mask,
    scoreBias,
    call.attributes,
  );
  return [output, keys, values, scores];
}

function headsIn({ inputs: [q, k, v], attributes }: Call<1>, bias: Value | undefined): Three {
  const heads = attributes.int('num_heads');
  const parts = unpacked(q, k, v);
  const widths = parts.map((x) =>
    dims.exact(x.shape.length === 4 ? dims.multiply(heads, sizeOf(x, 3)) : (x.shape.at(-1) ?? 0)),
  );
  const biases = bias ? inThree(bias, widths) : [];
  // A key or a value that has heads comes from a cache, with its bias in it.
  return parts.map((x, at) =>
    at > 0 && x.shape.length === 4 ? x : splitHeads(withBias(x, biases[at]), heads),
  ) as Three;
}

/** The key may hold the value too, and the query both. */
function unpacked(q: Value, k: Value | undefined, v: Value | undefined): Three {
  if (k && v) return [q, k, v];
  if (v) throw badFile('it has a value but no key');
  if (k) return [q, ...interleavedIn(k, 2)] as Three;
  if (q.shape.length === 3) return inThree(q, Array(3).fill(shareOf(sizeOf(q, 2), 3)));
  return interleavedIn(q, 3) as Three;
}

function interleavedIn(x: Value, count: number): Value[] {
  if (x.shape.length !== 5 || !dims.equal(sizeOf(x, 3), count)) {
    throw invalid(`it needs [batch, length, heads, ${count}, size] where it has ${describe(x)}`);
  }
  const shape = [sizeOf(x, 0), sizeOf(x, 1), dims.multiply(sizeOf(x, 2), sizeOf(x, 4))];
  return Array.from({ length: count }, (_, at) => reshape(narrow(x, 3, at, 1), shape));
}
