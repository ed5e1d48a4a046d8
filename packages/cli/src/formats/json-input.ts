import { type HostTensor, hostTensor, TensorportError } from '@tensorport/core';
import { checkDType, checkShape, DTYPES, invalidArgument, quote } from '@tensorport/core/backend';
import type { HostText, ValueSpec } from '@tensorport/onnx';
import type { HostValue } from '@tensorport/onnx/tools';
import { type Json, parseNumber } from './json-syntax.js';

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
  const nesting = nestingOf(data);
  const values = flatten(data, nesting, dtype);
  const shape = shapeOf(nesting, fields.get('shape'), dtype);
  if (dtype === 'string') return { dtype, shape, data: values as string[] };
  return hostTensor(dtype, shape, values as number[]);
}

/** The length of the first array at each depth. */
function nestingOf(data: Json | undefined): number[] {
  return Array.isArray(data) ? [data.length, ...nestingOf(data[0])] : [];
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

function flatten(
  data: Json,
  nesting: readonly number[],
  dtype: ElementType,
): (number | bigint | string)[] {
  const values: (number | bigint | string)[] = [];
  const path: number[] = [];
  const place = (): string => `the value${path.length > 0 ? ` at [${path.join(', ')}]` : ''}`;
  const visit = (item: Json): void => {
    const length = Array.isArray(item) ? item.length : undefined;
    const expected = nesting[path.length];
    if (length !== expected) {
      throw badJson(
        `its arrays are ragged: ${place()} is ${describeLength(length)}, but the first at that depth is ${describeLength(expected)}.`,
      );
    }
    if (!Array.isArray(item)) {
      const value = elementOf(item, dtype);
      if (value === undefined) throw invalidArgument(place(), describeElement(dtype), item);
      values.push(value);
      return;
    }
    for (const [index, inner] of item.entries()) {
      path.push(index);
      visit(inner);
      path.pop();
    }
  };
  visit(data);
  return values;
}

/** A number may come as a string, which is strict JSON's only way to hold some. */
function elementOf(item: Json, dtype: ElementType): number | bigint | string | undefined {
  if (dtype === 'string') return typeof item === 'string' ? item : undefined;
  const { kind } = DTYPES[dtype];
  const value = typeof item === 'string' ? parseNumber(item) : item;
  if (kind === 'bool') {
    return typeof value === 'boolean' || value === 0 || value === 1 ? Number(value) : undefined;
  }
  if (typeof value !== 'number') return typeof value === 'bigint' ? value : undefined;
  // A large integer with a point or an exponent has been rounded already.
  return kind === 'float' || kind === 'complex' || Number.isSafeInteger(value) ? value : undefined;
}

function describeElement(dtype: ElementType): string {
  if (dtype === 'string') return 'a string';
  const { kind } = DTYPES[dtype];
  if (kind === 'bool') return 'true, false, 0 or 1';
  if (kind === 'float' || kind === 'complex') return 'a number, "NaN", "Infinity" or "-Infinity"';
  return `an integer that fits ${dtype}, in plain digits`;
}

function describeLength(length: number | undefined): string {
  return length === undefined ? 'no array' : `an array of ${length}`;
}

function badJson(detail: string): TensorportError {
  return new TensorportError('BAD_FILE', detail);
}
