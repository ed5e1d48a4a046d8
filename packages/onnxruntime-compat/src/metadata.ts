import { TensorportError } from '@tensorport/core';
import { quote } from '@tensorport/core/backend';
import type { ValueSpec } from '@tensorport/onnx';
import type { InferenceSession, Tensor } from 'onnxruntime-common';

/** The types that both libraries have, under the same names. */
const TYPES: readonly (ValueSpec['dtype'] & Tensor.Type)[] = [
  'bool',
  'float16',
  'float32',
  'float64',
  'int4',
  'int8',
  'int16',
  'int32',
  'int64',
  'string',
  'uint4',
  'uint8',
  'uint16',
  'uint32',
  'uint64',
];

/** What tensorport calls a size that varies and has no name. */
const UNNAMED = '?';

export function metadataOf(spec: ValueSpec): InferenceSession.ValueMetadata {
  const { name, dtype, shape } = spec;
  if (spec.keys || spec.isSequence || spec.isOptional) return { name, isTensor: false };
  const type = TYPES.find((candidate) => candidate === dtype);
  if (!type) {
    const detail = `${quote(name)} is ${dtype}, which a Tensor of onnxruntime cannot hold.`;
    throw new TensorportError('UNSUPPORTED', detail, {
      fix: 'Run this model with loadModel from @tensorport/onnx.',
    });
  }
  return { name, isTensor: true, type, shape: shape.map((size) => (size === UNNAMED ? '' : size)) };
}
