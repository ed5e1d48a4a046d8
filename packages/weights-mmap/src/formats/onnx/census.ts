import type { Steps } from '@tensorport/core/backend';
import { columnName } from './columns.js';
import { Cursor, excess, FIELDS_PER_STEP, WIRE } from './wire.js';

/** Two bytes make a field or a message, which then takes far more of the heap. */
const MAX_FIELDS = 8_000_000;
const MAX_MESSAGES = 2_000_000;

/** For each kind of message that is ever read, the kinds of those in its fields. */
const NESTED: Readonly<Record<string, Readonly<Record<number, string>>>> = {
  model: { 7: 'graph', 8: 'leaf', 14: 'leaf', 25: 'function' },
  function: { 7: 'node', 9: 'leaf', 11: 'attribute' },
  graph: { 1: 'node', 5: 'tensor', 11: 'port', 12: 'port' },
  node: { 5: 'attribute' },
  attribute: { 5: 'tensor', 6: 'graph' },
  tensor: { 13: 'leaf' },
  port: { 2: 'type' },
  type: { 1: 'tensorType', 4: 'holderType', 5: 'mapType', 9: 'holderType' },
  holderType: { 1: 'type' },
  mapType: { 2: 'type' },
  tensorType: { 2: 'shape' },
  shape: { 1: 'leaf' },
  leaf: {},
};

/** A node of this length is quicker to take for as full as it could be than to look into. */
const SHORT_NODE_BYTES = 4096;

/** Counts a model's fields and messages before any is built, and throws if there are too many. */
export function* checkCounts(bytes: Uint8Array): Steps {
  const error = (yield* excessIn(bytes, SHORT_NODE_BYTES)) && (yield* excessIn(bytes, 0));
  if (error) throw error;
}

function* excessIn(bytes: Uint8Array, shortBytes: number): Steps<Error | undefined> {
  const cursor = new Cursor(bytes);
  const open = [{ nested: NESTED.model, end: bytes.length }];
  let [fields, messages, guessed] = [0, 1, 0];
  for (let message = open.at(-1); message; message = open.at(-1)) {
    if (cursor.pos === message.end) {
      open.pop();
      continue;
    }
    cursor.pass(message.end);
    if (++fields % FIELDS_PER_STEP === 0) yield;
    const kind = cursor.wire === WIRE.delimited && message.nested?.[cursor.field];
    const isShort = kind === 'node' && cursor.pos - cursor.start < shortBytes;
    if (kind) messages++;
    if (isShort) guessed += (cursor.pos - cursor.start) >> 1;
    if (fields + guessed > MAX_FIELDS) return excess(MAX_FIELDS, 'protobuf fields');
    if (messages + guessed > MAX_MESSAGES) return excess(MAX_MESSAGES, 'protobuf messages');
    if (!kind || isShort) continue;
    if (kind === 'attribute' && columnName(bytes, cursor.start, cursor.pos)) continue;
    open.push({ nested: NESTED[kind], end: cursor.pos });
    cursor.pos = cursor.start;
  }
  return undefined;
}
