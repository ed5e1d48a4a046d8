import { type HostTensor, hostTensor, TensorportError } from '@tensorport/core';
import { blocking, checkDType, checkShape, DTYPES, quote } from '@tensorport/core/backend';
import type { HostText, ValueSpec } from '@tensorport/onnx';
import { flattenJson, type HostValue, type Json } from '@tensorport/onnx/tools';

const FIELDS = ['dtype', 'shape', 'data'];

type ElementType = ValueSpec['dtype'];

/** A sequence is an array of tensors, a map an object, and an empty optional `null`. */
export function valueFromJson(json: Json, spec: Partial<ValueSpec> = {}): HostValue {
  if (spec.isOptional && json === null) return null;
  if (spec.keys) {
    if (json instanceof Map) return json as Map<string, number>;
    throw badJson('a map must be an object.');
  }
  if (!spec.isSequence) return tensorFromJson(json, spec.dtype);
  if (Array.isArray(json)) return json.map((item) => tensorFromJson(item, spec.dtype));
  throw badJson('a sequence must be an array of tensors.');
}

/**
 * Makes a tensor of nested arrays, or of `{ dtype, shape, data }`. With a `shape`, the data may also
 * be flat. `expected` is the dtype where the JSON states none.
 */
function tensorFromJson(json: Json, expected: ElementType | undefined): HostTensor | HostText {
  const fields = json instanceof Map ? json : new Map([['data', json]]);
  const unknown = [...fields.keys()].find((key) => !FIELDS.includes(key));
  const data = fields.get('data');
  if (unknown !== undefined || data === undefined) {
    const problem = unknown === undefined ? 'no "data"' : quote(unknown);
    throw badJson(
      `a tensor has "data", and may have "dtype" and "shape", but this has ${problem}.`,
    );
  }
  const stated = fields.get('dtype') ?? expected;
  const dtype = stated === 'string' ? stated : checkDType(stated, 'the tensor');
  const { nesting, values } = blocking(flattenJson(data, dtype, badJson));
  const shape = shapeOf(nesting, fields.get('shape'), dtype);
  if (dtype === 'string') return { dtype, shape, data: values as string[] };
  return hostTensor(dtype, shape, values as number[]);
}

function shapeOf(
  nesting: readonly number[],
  stated: Json | undefined,
  dtype: ElementType,
): readonly number[] {
  const given = stated === undefined ? undefined : checkShape(stated, 'the tensor');
  if (given && nesting.length <= 1) return given;
  const isComplex = dtype !== 'string' && DTYPES[dtype].kind === 'complex';
  if (isComplex && nesting.at(-1) !== 2) {
    throw badJson(`each ${dtype} element must be a pair, [real, imaginary].`);
  }
  const shape = isComplex ? nesting.slice(0, -1) : nesting;
  if (given && given.join() !== shape.join()) {
    throw badJson(`its shape is [${given.join(', ')}], but its data is [${shape.join(', ')}].`);
  }
  return shape;
}

function badJson(detail: string): TensorportError {
  return new TensorportError('BAD_FILE', detail);
}
