// What com.microsoft's Attention does once it has projected its input.

import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  concat,
  convert,
  describe,
  elementwise,
  exp,
  fromSize,
  iota,
  multiply,
  narrow,
  reshape,
  sizeOf,
  type Value,
} from '@tensorport/graph/ir';
import { sizeIn } from '../../arguments.js';
import type { Attributes } from '../../attributes.js';
import { shareOf, splitHeads } from '../../heads.js';
import { rotate } from '../../rotation.js';
import { attendMasked, inThree, type Three } from './masked.js';
import { writtenInto } from './shared-past.js';
import { isOn } from './switches.js';

type Extras = Partial<Record<'mask' | 'past' | 'scoreBias' | 'pastLength', Value | undefined>>;

/** The output and the present, from `[batch, length, features of the query, the key and the value]`. */
export function attendProjected(
  projected: Value,
  { mask, past, scoreBias, pastLength }: Extras,
  attributes: Attributes,
): Value[] {
  if (past && (past.shape.length !== 5 || !dims.equal(sizeOf(past, 0), 2))) {
    throw invalid(`the past must be [2, batch, heads, length, size], but is ${describe(past)}`);
  }
  const isShared = attributes.flag('past_present_share_buffer') && past;
  const stored = past ? sizeOf(past, 3) : 0;
  const offset = isShared ? statedLength(pastLength) : stored;
  const [query, k, v] = turned(headsIn(projected, attributes), offset, attributes);
  const attendTo = (key: Value, value: Value): Value =>
    attendMasked([query, key, value], offset, mask, scoreBias, attributes)[0];
  if (!past && !dims.equalShapes(k.shape, v.shape)) return [attendTo(k, v)];
  const rows = concat(
    [k, v].map((part) => reshape(part, [1, ...part.shape])),
    0,
  );
  if (!past) return [attendTo(k, v), rows];
  // Both halves grow as one tensor, which a client can do in place.
  const present = isShared ? writtenInto(past, rows, offset) : concat([past, rows], 3);
  const seen = narrow(present, 3, 0, dims.add(offset, sizeOf(k, 2)));
  const half = (at: number): Value => reshape(narrow(seen, 0, at, 1), seen.shape.slice(1));
  return [attendTo(half(0), half(1)), present];
}

function statedLength(pastLength: Value | undefined): dims.Dim {
  if (pastLength) return sizeIn(pastLength);
  throw badFile('past_present_share_buffer needs past_sequence_length');
}

function headsIn(projected: Value, attributes: Attributes): Three {
  const thirds = (): number[] => Array(3).fill(shareOf(sizeOf(projected, -1), 3));
  const stated = attributes.ints('qkv_hidden_sizes', []);
  const widths = stated.length > 0 ? stated : thirds();
  const heads = attributes.int('num_heads');
  return inThree(projected, widths).map((part) => splitHeads(part, heads)) as Three;
}

/** The base of GPT-NeoX's frequencies. */
const BASE = 10_000;

function turned([query, key, value]: Three, offset: dims.Dim, attributes: Attributes): Three {
  const width = attributes.int('rotary_embedding_dim', 0) || dims.exact(sizeOf(query, 3));
  if (!isOn(attributes, 'do_rotary')) return [query, key, value];
  if (width < 2 || dims.less(sizeOf(query, 3), width)) {
    throw invalid(`it cannot turn ${width} features of ${describe(query)}`);
  }
  const pairs = convert(iota('int32', [Math.floor(width / 2)], 0), 'float32');
  const frequencies = exp(multiply(pairs, (-2 * Math.log(BASE)) / width));
  const places = add(iota('int32', [1, sizeOf(query, 2), 1], 1), fromSize('int32', offset));
  const angles = multiply(convert(places, 'float32'), frequencies);
  const turn = (x: Value): Value =>
    rotate(x, [elementwise('cosine', angles), elementwise('sine', angles)], width, false);
  return [turn(query), turn(key), value];
}
