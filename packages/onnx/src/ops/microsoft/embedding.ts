// The sum of a BERT's three embeddings, whether their tables are real or quantized.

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
import { checkShape } from '../expectations.js';

/** Gives the real rows of a table at some places. */
export type Rows = (places: Value) => Value;

/** Each is `[batch, length]`. */
interface Tokens {
  readonly ids: Value;
  readonly segmentIds: Value | undefined;
  readonly mask: Value | undefined;
  readonly places?: Value | undefined;
}

interface Tables {
  readonly words: Rows;
  readonly positions: Rows;
  readonly segments: Rows | undefined;
}

/** `lengths` counts the ones in each row of the mask. */
export function embed(
  { ids, segmentIds, mask, places }: Tokens,
  { words, positions, segments }: Tables,
): Record<'sum' | 'lengths', Value> {
  if (segmentIds && !segments) throw badFile('it has segment_ids but no segment_embedding');
  const odd = [ids, segmentIds, mask].find(
    (x) => x && (x.shape.length !== 2 || !dims.equalShapes(x.shape, ids.shape)),
  );
  if (odd) throw invalid(`it needs the same [batch, length] throughout, but has ${describe(odd)}`);
  if (places) {
    const rows = dims.equal(places.shape[0] ?? 0, 1) ? 1 : sizeOf(ids, 0);
    checkShape('position_ids', places, ids.shape.with(0, rows));
  }

  const placed = add(words(ids), positions(places ?? iota('int32', [sizeOf(ids, 1)], 0)));
  const sum = segments ? add(placed, segments(segmentIds ?? scalar('int32', 0))) : placed;
  const lengths = mask
    ? reduce(convert(equal(mask, 1), 'int32'), 'add', [1])
    : broadcast(scalar('int32', 0), [sizeOf(ids, 0)]);
  return { sum, lengths };
}
