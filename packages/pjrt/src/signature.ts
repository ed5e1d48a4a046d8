import { TensorportError, type TensorSpec } from '@tensorport/core';
import { checkShape, type TensorType } from '@tensorport/core/backend';
import type { NativeExecutable } from './addon.js';
import { ELEMENT_TYPES, PJRT_DTYPES } from './element-types.js';
import { type HloShape, readProgramShape } from './hlo.js';

const TUPLE = 13;

/** The `PrimitiveType`s that no tensor has. */
const OTHER_TYPES: Readonly<Record<number, string>> = {
  [TUPLE]: 'a tuple',
  17: 'a token',
  23: 'of type f8E4M3B11FNUZ',
  28: 'of type f8E4M3',
  29: 'of type f8E3M4',
};

const DTYPE_BY_NUMBER = new Map(PJRT_DTYPES.map((dtype) => [ELEMENT_TYPES[dtype].xla, dtype]));

/** A PJRT executable's sizes are all fixed. */
type FixedSpec = TensorSpec & TensorType;

export interface Signature {
  readonly parameters: readonly FixedSpec[];
  readonly outputs: readonly FixedSpec[];
}

/** An executable's signature, or an `UNSUPPORTED` error if tensors cannot express it. */
export function signatureOf(executable: NativeExecutable, platform: string): Signature {
  const { replicas, partitions, devices } = executable;
  if (replicas * partitions > 1 && devices.length === 0) {
    const detail = `the program runs on ${replicas * partitions} devices, but none is this process's.`;
    throw new TensorportError('INVALID_ARGUMENT', detail);
  }
  const { parameters, result } = readProgramShape(executable.format, executable.program);
  if (!result)
    throw new TensorportError('UNSUPPORTED', 'the plugin gave no signature for the program.');
  const results = result.elementType === TUPLE ? result.members : [result];
  // Other platforms choose their own layouts, and convert in each transfer.
  const needsRowMajor = platform === 'cpu';
  return {
    parameters: parameters.map((shape, at) => specOf(`arg${at}`, shape, needsRowMajor)),
    outputs: results.map((shape, at) => specOf(`result${at}`, shape, needsRowMajor)),
  };
}

function specOf(name: string, shape: HloShape, needsRowMajor: boolean): FixedSpec {
  const subject = `the program's ${name}`;
  const dtype = DTYPE_BY_NUMBER.get(shape.elementType);
  if (!dtype) {
    const actual = OTHER_TYPES[shape.elementType] ?? `of XLA's type ${shape.elementType}`;
    const detail = `${subject} must be a tensor with one of the client's dtypes, but is ${actual}.`;
    throw new TensorportError('UNSUPPORTED', detail);
  }
  if (shape.isDynamic.includes(1)) {
    throw new TensorportError(
      'UNSUPPORTED',
      `${subject} must have fixed sizes, but its axis ${shape.isDynamic.indexOf(1)} is dynamic.`,
      { fix: 'Compile the program for each shape.' },
    );
  }
  // XLA compares only byte sizes, so it would take a row-major tensor for any layout.
  if (needsRowMajor && !isRowMajor(shape)) {
    throw new TensorportError(
      'UNSUPPORTED',
      `${subject} must be row-major, but has the layout {${shape.minorToMajor.join(',')}}.`,
      { fix: 'Remove its mhlo.layout_mode attribute.' },
    );
  }
  return { name, dtype, shape: checkShape(shape.dimensions, subject) };
}

function isRowMajor({ minorToMajor }: HloShape): boolean {
  return minorToMajor.every((axis, position) => axis === minorToMajor.length - 1 - position);
}
