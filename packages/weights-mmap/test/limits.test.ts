// Files whose every few bytes would become an object on the heap.

import { GraphBuilder } from '@tensorport/onnx-builder';
import { test } from 'vitest';
import { openWeights } from '../src/index.js';
import { expectError, safetensors } from './samples.js';

/** A protobuf field that holds bytes. */
function field(number, contents) {
  const length = [0, 7, 14, 21].map((shift) => ((contents.length >> shift) & 0x7f) | 0x80);
  return Buffer.concat([Buffer.of(number * 8 + 2, ...length, 0), contents]);
}

const times = (count, ...bytes) => Buffer.alloc(count * bytes.length, Buffer.from(bytes));
const floatTensor = (rest) => field(7, field(5, Buffer.concat([Buffer.of(0x10, 1), rest])));

test.each([
  ['8000000 protobuf fields', () => times(8_000_000, 0x08, 1)],
  ['2000000 protobuf messages', () => times(2_000_000, 0x72, 0)],
  ['100000000 bytes in a string', () => floatTensor(field(8, Buffer.alloc(100_000_001)))],
  ['64 axes', () => floatTensor(field(1, times(100_000_000, 1)))],
])('an ONNX file has at most %s', (limit, more) => {
  const model = Buffer.concat([new GraphBuilder().toModel(), more()]);
  return expectError(openWeights(model), 'LIMIT_EXCEEDED', 'the checkpoint', limit);
});

test.each(['1,', '[],'])('a safetensors header has a bounded list of %s under one name', (item) => {
  const file = safetensors(`{"x": {"shape": [${item.repeat(2_000_000)}1]}}`);
  return expectError(openWeights(file), 'LIMIT_EXCEEDED', '2000000 values under one name');
});
