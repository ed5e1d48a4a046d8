// A ModelProto with its external data put into it.

import { isBytes, isTurnOver, type Steps } from '@tensorport/core/backend';
import { type ExternalRange, Message, readTensor } from '@tensorport/weights-mmap/onnx';
import { PbfReader } from 'pbf';
import type { ProtoWriter } from './proto-writer.js';
import { TENSOR } from './schema.js';

/** The bytes in a range of another file. */
export type Lookup = (range: ExternalRange, byteLength: number) => Uint8Array;

type Kind = 'model' | 'function' | 'graph' | 'node' | 'attribute' | 'tensor';

/** For each kind of message, the fields on the way to a tensor. */
const NESTED: Readonly<Record<Kind, Readonly<Record<number, Kind>>>> = {
  model: { 7: 'graph', 25: 'function' },
  function: { 7: 'node', 11: 'attribute' },
  graph: { 1: 'node', 5: 'tensor' },
  node: { 5: 'attribute' },
  attribute: { 5: 'tensor', 6: 'graph' },
  tensor: {},
};

const DELIMITED = 2;

/** Writes a message that is known to be whole, since pbf checks nothing. */
export function* writeInlined(
  bytes: Uint8Array,
  out: ProtoWriter,
  lookup: Lookup,
  kind: Kind = 'model',
): Steps {
  if (kind === 'tensor') return yield* writeTensor(bytes, out, lookup);
  for (const { field, whole, content } of fieldsOf(bytes)) {
    const inner = NESTED[kind][field];
    if (inner && content) yield* out.message(field, writeInlined(content, out, lookup, inner));
    else out.encoded(whole);
    if (isTurnOver()) yield;
  }
}

function* writeTensor(bytes: Uint8Array, out: ProtoWriter, lookup: Lookup): Steps {
  const { data, byteLength } = yield* readTensor(Message.of(bytes));
  if (isBytes(data)) return out.encoded(bytes);
  for (const { field, whole } of fieldsOf(bytes)) {
    if (field !== TENSOR.externalData.field && field !== TENSOR.location.field) out.encoded(whole);
    if (isTurnOver()) yield;
  }
  out.bytes(TENSOR.bytes[1], lookup(data, byteLength));
}

/** `whole` has the tag too. Only a field with a length has `content`. */
function* fieldsOf(
  bytes: Uint8Array,
): Generator<{ field: number; whole: Uint8Array; content: Uint8Array | undefined }> {
  const reader = new PbfReader(bytes);
  while (reader.pos < bytes.length) {
    const start = reader.pos;
    const tag = reader.readVarint();
    const content = tag % 8 === DELIMITED ? reader.readBytes() : void reader.skip(tag);
    yield { field: Math.floor(tag / 8), whole: bytes.subarray(start, reader.pos), content };
  }
}
