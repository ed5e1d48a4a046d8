// Reads the TensorProto, SequenceProto, MapProto and OptionalProto of a case.

import { type HostTensor, TensorportError } from '@tensorport/core';
import { arrayOver, blocking, isBytes } from '@tensorport/core/backend';
import type { HostText, ModelMap, ValueSpec } from '@tensorport/onnx';
import type { HostValue } from '@tensorport/onnx/tools';
import { type Message, readTensor } from '@tensorport/weights-mmap/onnx';

// Field numbers in onnx.proto and onnx-data.proto. A sequence and an optional have the same.
const HELD = { tensor: 3, sequence: 5, map: 6 } as const;
const MAP = { integerKeys: 3, stringKeys: 4, values: 5 } as const;
const [TENSOR_STRINGS, STRING_TYPE] = [6, 8];

export function decodeValue(message: Message, spec: Partial<ValueSpec>): HostValue {
  const { keys, isSequence, isOptional } = spec;
  if (isOptional) {
    const content = message.message(isSequence ? HELD.sequence : HELD.tensor);
    return content ? decodeValue(content, { isSequence }) : null;
  }
  if (!isSequence) return keys ? decodeMap(message) : decodeTensor(message);
  return Array.from(message.messages(keys ? HELD.map : HELD.tensor), (item) =>
    decodeValue(item, { keys }),
  );
}

function decodeMap(message: Message): ModelMap {
  const integers = Array.from(message.integers(MAP.integerKeys), BigInt);
  const keys = [...integers, ...blocking(message.strings(MAP.stringKeys))];
  const tensors = Array.from(
    message.message(MAP.values)?.messages(HELD.tensor) ?? [],
    decodeTensor,
  );
  const values = tensors.flatMap(({ data }) => Array.from<string | number | bigint>(data));
  return new Map(keys.map((key, at) => [key, values[at] as number]));
}

function decodeTensor(message: Message): HostTensor | HostText {
  const { typeCode, dtype, shape, data } = blocking(readTensor(message));
  if (typeCode === STRING_TYPE) {
    return { dtype: 'string', shape, data: blocking(message.strings(TENSOR_STRINGS)) };
  }
  if (!dtype || !isBytes(data)) {
    throw new TensorportError('UNSUPPORTED', 'a file of the case holds no tensor of a known type.');
  }
  return { dtype, shape, data: arrayOver(dtype, new Uint8Array(data)) } as HostTensor;
}
