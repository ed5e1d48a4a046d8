// The messages of onnx.proto, each as a function that writes its fields.

import type { DType, HostTensor } from '@tensorport/core';
import { bytesOf } from '@tensorport/core/backend';
import { PbfWriter } from 'pbf';

export type Fields = (writer: PbfWriter) => void;

/**
 * A number or a list of numbers is an integer attribute. A float one says so. In a function, a
 * reference names the caller's attribute, and has the type of `like`.
 */
export type Attribute =
  | number
  | bigint
  | string
  | readonly (number | bigint)[]
  | { readonly float: number }
  | { readonly floats: readonly number[] }
  | { readonly strings: readonly string[] }
  | { readonly graph: Fields }
  | SparseTensor
  | { readonly reference: string; readonly like: Attribute }
  | HostTensor
  | Text;

/** A size that varies is a name. */
export type Shape = readonly (number | string)[];

const TYPES =
  `undefined float32 uint8 int8 uint16 int16 int32 int64 string bool float16 float64 uint32
  uint64 complex64 complex128 bfloat16 float8e4m3fn float8e4m3fnuz float8e5m2 float8e5m2fnuz uint4
  int4 float4e2m1 float8e8m0 uint2 int2`.split(/\s+/);

/** ONNX's number for a type, as attributes such as Cast's `to` take it. */
export function typeCode(dtype: DType | 'string'): number {
  return TYPES.indexOf(dtype);
}

export function encode(fields: Fields): Uint8Array {
  const writer = new PbfWriter();
  fields(writer);
  return writer.finish();
}

export function nest(writer: PbfWriter, field: number, fields: Fields): void {
  writer.writeBytesField(field, encode(fields));
}

/** pbf writes only integers that a double can hold. */
function writeInteger(writer: PbfWriter, field: number, integer: number | bigint): void {
  writer.writeTag(field, 0);
  writer.realloc(10);
  let rest = BigInt.asUintN(64, BigInt(integer));
  for (; rest > 0x7fn; rest >>= 7n) writer.buf[writer.pos++] = Number(rest & 0x7fn) | 0x80;
  writer.buf[writer.pos++] = Number(rest);
}

/** A tensor whose bytes are in another file. */
export interface ExternalTensor {
  readonly dtype: DType;
  readonly shape: readonly number[];
  /** `location`, `offset` and `length`. */
  readonly external: Readonly<Record<string, string | number>>;
}

/** A tensor of strings. */
export interface Text {
  readonly dtype: 'string';
  readonly shape: readonly number[];
  readonly data: readonly string[];
}

export function tensor(name: string, value: HostTensor | Text | ExternalTensor): Fields {
  return (writer) => {
    for (const size of value.shape) writeInteger(writer, 1, size);
    writeInteger(writer, 2, typeCode(value.dtype));
    writer.writeStringField(8, name);
    if (value.dtype === 'string') {
      for (const text of value.data) writer.writeStringField(6, text);
      return;
    }
    if ('data' in value) return writer.writeBytesField(9, bytesOf(value.data));
    for (const [key, text] of Object.entries(value.external)) {
      nest(writer, 13, (entry) => {
        entry.writeStringField(1, key);
        entry.writeStringField(2, `${text}`);
      });
    }
    writeInteger(writer, 14, 1);
  };
}

/** `indices` has a flat position or a row of coordinates for each of `values`. */
export interface SparseTensor {
  readonly shape: readonly number[];
  readonly values: HostTensor | ExternalTensor;
  readonly indices: HostTensor | ExternalTensor;
}

export function sparseTensor(name: string, { shape, values, indices }: SparseTensor): Fields {
  return (writer) => {
    nest(writer, 1, tensor(name, values));
    nest(writer, 2, tensor('', indices));
    for (const size of shape) writeInteger(writer, 3, size);
  };
}

export function valueInfo(name: string, dtype: DType | 'string', shape?: Shape): Fields {
  const dimensions: Fields = (writer) => {
    for (const size of shape ?? []) {
      nest(writer, 1, (dimension) =>
        typeof size === 'string'
          ? dimension.writeStringField(2, size)
          : writeInteger(dimension, 1, size),
      );
    }
  };
  const tensorType: Fields = (writer) => {
    writeInteger(writer, 1, typeCode(dtype));
    if (shape) nest(writer, 2, dimensions);
  };
  return (writer) => {
    writer.writeStringField(1, name);
    nest(writer, 2, (type) => nest(type, 1, tensorType));
  };
}

/** A tensor of any shape, or a container. */
export type Type =
  | DType
  | 'string'
  | { readonly sequence: Type }
  | { readonly optional: Type }
  | { readonly keys: 'int64' | 'string'; readonly values: Type };

function typeFields(type: Type): Fields {
  return (writer) => {
    if (typeof type === 'string')
      nest(writer, 1, (tensor) => writeInteger(tensor, 1, typeCode(type)));
    else if ('sequence' in type)
      nest(writer, 4, (list) => nest(list, 1, typeFields(type.sequence)));
    else if ('optional' in type) nest(writer, 9, (box) => nest(box, 1, typeFields(type.optional)));
    else {
      nest(writer, 5, (map) => {
        writeInteger(map, 1, typeCode(type.keys));
        nest(map, 2, typeFields(type.values));
      });
    }
  };
}

export function containerInfo(name: string, type: Type): Fields {
  return (writer) => {
    writer.writeStringField(1, name);
    nest(writer, 2, typeFields(type));
  };
}

export function attribute(name: string, value: Attribute): Fields {
  return (writer) => {
    writer.writeStringField(1, name);
    writeInteger(writer, 20, writeAttributeValue(writer, value));
  };
}

/** Returns the code of the attribute's type. */
function writeAttributeValue(writer: PbfWriter, value: Attribute): number {
  if (typeof value === 'string') {
    writer.writeStringField(4, value);
    return 3;
  }
  if (typeof value !== 'object') {
    writeInteger(writer, 3, value);
    return 2;
  }
  if ('reference' in value) {
    writer.writeStringField(21, value.reference);
    return writeAttributeValue(new PbfWriter(), value.like);
  }
  if ('float' in value) {
    writer.writeFloatField(2, value.float);
    return 1;
  }
  if ('floats' in value) {
    for (const float of value.floats) writer.writeFloatField(7, float);
    return 6;
  }
  if ('strings' in value) {
    for (const text of value.strings) writer.writeStringField(9, text);
    return 8;
  }
  if ('graph' in value) {
    nest(writer, 6, value.graph);
    return 5;
  }
  if ('indices' in value) {
    nest(writer, 22, sparseTensor('', value));
    return 11;
  }
  if ('data' in value) {
    nest(writer, 5, tensor('', value));
    return 4;
  }
  for (const integer of value) writeInteger(writer, 8, integer);
  return 7;
}
