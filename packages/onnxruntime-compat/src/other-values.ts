// Strings, sequences, maps and optionals. onnxruntime-node has only the first of these.

import type { Tensor as DeviceTensor } from '@tensorport/core';
import type { Feed, ModelValue, TextTensor, ValueSpec } from '@tensorport/onnx';
import type { Tensor } from 'onnxruntime-common';
import type { Realm } from './realm.js';
import { dataToFill, hostTensorOf } from './tensors.js';

/** A sequence is an array of Tensors, a map a Map or an object, and an empty optional `null`. */
export function feedFor({ keys, isOptional }: ValueSpec, value: unknown, subject: string): Feed {
  if (keys || (isOptional && value === null)) return value as Feed;
  if (!Array.isArray(value)) return hostTensorOf(value as Tensor, subject);
  return value.map((item) => hostTensorOf(item, `an item of ${subject}`));
}

export function isOnDevice(output: ModelValue): output is DeviceTensor {
  return output !== null && 'device' in output;
}

/** An output as values of the caller's realm. */
export async function copyFor(realm: Realm, output: ModelValue): Promise<unknown> {
  if (output === null) return null;
  if (output instanceof Map) return realm.mapOf(output);
  if (Array.isArray(output)) {
    return realm.listOf(await Promise.all(output.map((item) => copyFor(realm, item))));
  }
  return output.dtype === 'string'
    ? realm.textOver(output)
    : realm.tensorOver(output, await output.read());
}

/** Writes strings into a preallocated Tensor. */
export function fillText(target: Tensor, output: TextTensor, subject: string): void {
  Object.assign(dataToFill(target, output, subject), output.data);
}
