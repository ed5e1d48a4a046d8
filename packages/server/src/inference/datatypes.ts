import type { ValueSpec } from '@tensorport/onnx';

/** Our dtypes, by the protocol's names. */
export const DATATYPES = {
  BOOL: 'bool',
  UINT8: 'uint8',
  UINT16: 'uint16',
  UINT32: 'uint32',
  UINT64: 'uint64',
  INT8: 'int8',
  INT16: 'int16',
  INT32: 'int32',
  INT64: 'int64',
  FP16: 'float16',
  BF16: 'bfloat16',
  FP32: 'float32',
  FP64: 'float64',
  BYTES: 'string',
} as const;

export type Datatype = keyof typeof DATATYPES;

const NAMES = new Map<string, string>(
  Object.entries(DATATYPES).map(([name, dtype]) => [dtype, name]),
);

/** The protocol's name for a dtype, if it has one. */
export function datatypeOf(dtype: ValueSpec['dtype']): string | undefined {
  return NAMES.get(dtype);
}

/** Whether the protocol can hold an input or an output. It has no sequences and no maps. */
export function isCarried(spec: ValueSpec): boolean {
  return NAMES.has(spec.dtype) && !spec.isSequence && !spec.keys;
}

/** The inputs or the outputs of a model as its metadata lists them. A size that may vary is -1. */
export function describeTensors(specs: readonly ValueSpec[]): object[] {
  return specs.filter(isCarried).map(({ name, dtype, shape }) => ({
    name,
    datatype: datatypeOf(dtype),
    shape: shape.map((size) => (typeof size === 'number' ? size : -1)),
  }));
}
