// Engram's hashes of the last few tokens, which index a table of embeddings.

import { badFile, invalid, tooMuch } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  axesFrom,
  broadcast,
  check,
  concat,
  convert,
  describe,
  elementwise,
  equal,
  gather,
  iota,
  less,
  minimum,
  multiply,
  narrow,
  scalar,
  select,
  sizeOf,
  subtract,
  type Value,
} from '@tensorport/graph/ir';
import type { Attributes } from '../../attributes.js';
import { countIn } from '../../convolve.js';
import { checkRank, checkShape, requiredIn } from '../../expectations.js';
import { type Call, operator } from '../../operator.js';
import { checkIndexType } from '../../positions.js';
import { perTensor } from '../../scales.js';
import {
  asColumn,
  capturesOf,
  type History,
  historyOf,
  latestOf,
  placesIn,
  requestsOf,
} from './ragged.js';

/** Each order is traced by itself. */
const MAX_ORDER = 256;

type Hashing = Pick<Call, 'inputs' | 'attributes' | 'label'>;

/** What each token finds so many places before itself. */
type Lookback = (distance: number) => Value;

export const NGramHashMapping = operator([3, 7], (call) => {
  const [ids, , , past, offsets, end, segments] = call.inputs;
  checkRank('input_ids', ids, 2);
  checkShape('segment_ids', segments, ids.shape);
  const [reach, length] = [orderIn(call.attributes) - 1, sizeOf(ids, 1)];
  const before = [sizeOf(ids, 0), reach];
  const history = concat([pastOr(past, fillFor(call, end), before), ids], 1);
  const lookback =
    (all: Value): Lookback =>
    (distance) =>
      narrow(all, 1, reach - distance, length);
  // The past counts as a part of the first segment.
  const labels =
    segments &&
    !dims.equal(length, 0) &&
    concat([broadcast(narrow(segments, 1, 0, 1), before), segments], 1);
  const hashes = hashed(
    call,
    lookback(history),
    labels ? lookback(labels) : undefined,
    end,
    offsets,
  );
  return [hashes, narrow(history, 1, length, reach)];
});

export const VarlenNGramHashMapping = operator([4, 10], (call) => {
  const [ids, , , bounds, past, offsets, end, segments, pastSegments, counts] = call.inputs;
  checkRank('input_ids', ids, 1);
  checkShape('segment_ids', segments, ids.shape);
  const ragged = requestsOf(bounds, sizeOf(ids, 0), call.label);
  const { starts, owners } = ragged;
  const reach = orderIn(call.attributes) - 1;
  const before = [sizeOf(starts, 0), reach];
  const idAt = historyOf(pastOr(past, fillFor(call, end), before), ids, ragged);
  const labels = segments ?? broadcast(scalar('int32', 0), ids.shape);
  const firstLabels = gather(concat([labels, broadcast(scalar('int32', 0), [1])], 0), starts, 0);
  const labelAt = historyOf(pastOr(pastSegments, asColumn(firstLabels), before), labels, ragged);
  const lookback =
    (read: History): Lookback =>
    (distance) =>
      read(owners, subtract(placesIn(ragged), distance));
  const hashes = hashed(call, lookback(idAt), segments && lookback(labelAt), end, offsets);

  const presents = [idAt, labelAt].map((history) => latestOf(history, ragged, reach));
  const { requests, places, isCaptured } = capturesOf(ragged, counts, call.attributes);
  const trailing = subtract(iota('int32', [reach], 0), reach - 1);
  const states = idAt(asColumn(requests), add(asColumn(places), trailing));
  return [hashes, ...presents, select(asColumn(isCaptured), states, fillFor(call, undefined))];
});

function orderIn(attributes: Attributes): number {
  const order = attributes.int('max_ngram_size');
  if (order < 2) throw badFile(`max_ngram_size must be 2 or more, but is ${order}`);
  if (order > MAX_ORDER) throw tooMuch(`max_ngram_size can be ${MAX_ORDER}, not ${order}`);
  return order;
}

/** What stands for a token that is missing or hidden. */
function fillFor({ inputs, attributes }: Hashing, end: Value | undefined): Value {
  const ids = requiredIn(inputs, 0);
  checkIndexType(ids);
  const padding = attributes.int('pad_id');
  return end ? perTensor(end) : convert(scalar('int64', padding), ids.dtype);
}

function pastOr(past: Value | undefined, fill: Value, shape: readonly dims.Dim[]): Value {
  checkShape('the past', past, shape);
  return past ?? broadcast(fill, shape);
}

/** `[...tokens, orders × heads]` */
function hashed(
  call: Hashing,
  ids: Lookback,
  segments: Lookback | undefined,
  end: Value | undefined,
  offsets: Value | undefined,
): Value {
  const { inputs, attributes, label } = call;
  const [multipliers, sizes] = [requiredIn(inputs, 1), requiredIn(inputs, 2)];
  const [order, heads] = [orderIn(attributes), countIn(attributes, 'n_head_per_ngram')];
  if (multipliers.shape.length !== 1 || dims.less(sizeOf(multipliers, 0), order)) {
    throw invalid(`it needs ${order} multipliers, but has ${describe(multipliers)}`);
  }
  checkShape('vocab_sizes', sizes, [(order - 1) * heads]);
  checkShape('head_offsets', offsets, sizes.shape);
  const tokens = visible(call, ids, segments, end);
  const terms = tokens.map((x, at) => multiply(asColumn(x), narrow(multipliers, 0, at, 1)));
  let mix = terms[0] as Value;
  const mixes = terms.slice(1).map((term) => {
    mix = elementwise('xor', mix, term);
    return broadcast(mix, mix.shape.with(-1, heads));
  });
  const problem = `${label}: a vocabulary size must be {low} or more, but is {found}`;
  const divisors = check(sizes, minimum(sizes, 1), { low: 1, high: 1, problem });
  const rests = elementwise('remainder', concat(mixes, mix.shape.length - 1), divisors);
  const hashes = select(less(rests, 0), add(rests, divisors), rests);
  return offsets ? add(hashes, offsets) : hashes;
}

/** The token at each distance. From the end of a text or of a segment back, they are hidden. */
function visible(
  call: Hashing,
  ids: Lookback,
  segments: Lookback | undefined,
  end: Value | undefined,
): Value[] {
  const fill = fillFor(call, end);
  const resets = call.attributes.flag('reset_on_eos') && end;
  let isHidden = scalar('bool', 0);
  return axesFrom(0, orderIn(call.attributes)).map((distance) => {
    const token = ids(distance);
    if (distance === 0) return token;
    if (resets) isHidden = elementwise('or', isHidden, equal(token, fill));
    if (segments)
      isHidden = elementwise(
        'or',
        isHidden,
        elementwise('notEqual', segments(distance), segments(0)),
      );
    return select(isHidden, fill, token);
  });
}
