// A function's signature, from the declaration that IREE's compiler records:
// `sync func @main(%input0: tensor<?x4xf32>, %input1: i32) -> (%output0: tensor<?xi8> {…})`.

import { type DType, TensorportError, type TensorSpec } from '@tensorport/core';
import {
  formatType,
  invalidArgument,
  isSize,
  MLIR_ELEMENTS,
  quote,
} from '@tensorport/core/backend';
import type { NativeExport } from './addon.js';

export interface Signature {
  readonly inputs: readonly TensorSpec[];
  readonly outputs: readonly TensorSpec[];
}

const DTYPES_BY_ELEMENT = new Map(
  Object.entries(MLIR_ELEMENTS).map(([dtype, element]) => [element, dtype as DType]),
);

/** The dtype of a scalar, by its declared type and its letter in the calling convention. */
const SCALARS: Readonly<Record<string, DType>> = {
  'i1 i': 'bool',
  'i32 i': 'int32',
  'index i': 'int32',
  'i64 I': 'int64',
  'index I': 'int64',
  'f32 f': 'float32',
  'f64 F': 'float64',
};

const ARROW = ') -> (';
/** It matches no more axes than a tensor has, and no size that a number would round. */
const TENSOR = /^tensor<((?:(?:\d{1,15}|\?)x){0,64})(complex<\w+>|\w+)>/;

/** Throws `UNSUPPORTED` for a function that takes or gives what no tensor can stand for. */
export function signatureOf({ name, declaration, convention }: NativeExport): Signature {
  const [open, arrow] = [declaration.indexOf('('), declaration.lastIndexOf(ARROW)];
  if (
    !declaration.startsWith('sync func @') ||
    !declaration.endsWith(')') ||
    arrow < open ||
    open < 0
  ) {
    const problem = declaration ? 'takes fences' : 'has no recorded signature';
    throw new TensorportError('UNSUPPORTED', `the function ${quote(name)} ${problem}.`, {
      fix: "Compile it with IREE's default, synchronous ABI.",
    });
  }
  const [inputLetters = '', outputLetters = ''] = convention.slice(1).split('_', 2);
  return {
    inputs: specsIn(name, declaration.slice(open + 1, arrow), inputLetters),
    outputs: specsIn(name, declaration.slice(arrow + ARROW.length, -1), outputLetters),
  };
}

function specsIn(owner: string, list: string, letters: string): TensorSpec[] {
  return `, ${list}`
    .split(', %')
    .slice(1)
    .map((parameter, at) => {
      const [, name = '', type = parameter] = /^([^:]+): (.*)$/s.exec(parameter) ?? [];
      const scalar = SCALARS[`${type.split(' ', 1)[0]} ${letters[at]}`];
      const spec = scalar ? { name, dtype: scalar, shape: [] } : tensorSpec(name, type);
      if (spec) return spec;
      throw new TensorportError(
        'UNSUPPORTED',
        `${quote(name)} of the function ${quote(owner)} is ${quote(type)}, which no tensor can stand for.`,
      );
    });
}

/** An unsigned type is declared without its sign, and named in full by an attribute. */
function tensorSpec(name: string, type: string): TensorSpec | undefined {
  const [, sizes = '', stored = ''] = TENSOR.exec(type) ?? [];
  const encoded = TENSOR.exec(type.split('iree.abi.encoding = ')[1] ?? '')?.[2];
  const element = encoded === `u${stored}` ? encoded : stored.replace(/^si/, 'i');
  const dtype = DTYPES_BY_ELEMENT.get(element);
  const shape = sizes
    .split('x')
    .slice(0, -1)
    .map((size, axis) => (size === '?' ? `${name}.${axis}` : Number(size)));
  return dtype && { name, dtype, shape };
}

/** The signature with a caller's own shapes, which may name or fix its dynamic sizes. */
export function withShapes(signature: Signature, owner: string, shapes: unknown): Signature {
  const subject = `shapes[${quote(owner)}]`;
  if (!Array.isArray(shapes) || shapes.length !== signature.inputs.length) {
    throw invalidArgument(subject, `an array of ${signature.inputs.length} shapes`, shapes);
  }
  const inputs = signature.inputs.map((spec, position) => {
    const given: unknown = shapes[position];
    const shape = Array.isArray(given) ? given.slice(0, spec.shape.length + 1) : given;
    if (refines(shape, spec.shape)) return { ...spec, shape };
    throw invalidArgument(
      `${subject}[${position}]`,
      `a shape that fits ${formatType(spec)}`,
      shape,
    );
  });
  return { ...signature, inputs };
}

function refines(given: unknown, declared: TensorSpec['shape']): given is TensorSpec['shape'] {
  if (!Array.isArray(given) || given.length !== declared.length) return false;
  return declared.every((size, axis) =>
    isSize(size) ? given[axis] === size : isSize(given[axis]) || typeof given[axis] === 'string',
  );
}
