import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bytesOf } from '@tensorport/core/backend';
import { typeCode } from '@tensorport/onnx-builder';
import { inject } from 'vitest';
import { decodeModel, FEED } from '../src/mutate/onnx.js';
import { TENSOR } from '../src/mutate/onnx-tensor.js';
import { encode, message, messagesIn, setValues } from '../src/mutate/protobuf.js';

const tensorOf = ([name, { dtype, shape, data }]) =>
  message(
    ...shape.map((size) => [TENSOR.dims, BigInt(size)]),
    [TENSOR.type, BigInt(typeCode(dtype))],
    [TENSOR.name, name],
    [TENSOR.data, Buffer.from(bytesOf(data))],
  );

/** A model that writes down itself and its first call, and then fails the test that made it. */
export async function loadModel(source) {
  return {
    async run(feeds) {
      const model = decodeModel(Buffer.from(source));
      setValues(messagesIn(model, 'graph')[0], FEED, Object.entries(feeds).map(tensorOf));
      writeFileSync(join(inject('recordings'), randomUUID()), encode(model));
      throw new Error('recorded');
    },
    async [Symbol.asyncDispose]() {},
  };
}
