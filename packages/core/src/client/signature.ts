import type { TensorSpec } from '../api.js';
import { TensorportError } from '../errors.js';
import { arrayNoun } from '../host/arrays.js';
import { formatType, type TensorType } from '../shape.js';

/**
 * Whether `actual` has the dtype, the rank and the fixed sizes of `spec`.
 * @public
 */
export function fitsType({ dtype, shape }: TensorSpec, actual: TensorType): boolean {
  return (
    dtype === actual.dtype &&
    shape.length === actual.shape.length &&
    shape.every((size, axis) => typeof size === 'string' || size === actual.shape[axis])
  );
}

/**
 * Throws unless `actual` {@link fitsType | fits} `spec`.
 * @public
 */
export function checkType(spec: TensorSpec, actual: TensorType): void {
  if (fitsType(spec, actual)) return;
  const { dtype } = spec;
  throw new TensorportError(
    'INVALID_ARGUMENT',
    `${inputName(spec)} must be ${formatType(spec)}, but is ${formatType(actual)}.`,
    dtype === actual.dtype ? {} : { fix: `Pass ${dtype}, in ${arrayNoun(dtype)}.` },
  );
}

/**
 * Throws unless `constants` fit a program's last parameters. Gives the parameters before those.
 * @public
 */
export function checkConstants(
  parameters: readonly TensorSpec[],
  constants: readonly TensorType[],
): readonly TensorSpec[] {
  const count = parameters.length - constants.length;
  if (count < 0) {
    throw new TensorportError(
      'INVALID_ARGUMENT',
      `the program has ${parameters.length} parameters, but got ${constants.length} constants.`,
    );
  }
  constants.forEach((constant, index) => {
    checkType(parameters[count + index] as TensorSpec, constant);
  });
  return parameters.slice(0, count);
}

/** Throws unless the sizes that share a name in `specs` are equal. */
export function checkNamedSizes(
  specs: readonly TensorSpec[],
  shapes: readonly (readonly number[])[],
): void {
  const seen = new Map<string, { size: number | undefined; spec: TensorSpec }>();
  specs.forEach((spec, position) => {
    spec.shape.forEach((name, axis) => {
      if (typeof name !== 'string') return;
      const size = shapes[position]?.[axis];
      const first = seen.get(name) ?? { size, spec };
      seen.set(name, first);
      if (first.size === size) return;
      throw new TensorportError(
        'INVALID_ARGUMENT',
        `the size ${name} is ${first.size} in ${inputName(first.spec)}, but ${size} in ${inputName(spec)}.`,
      );
    });
  });
}

export function inputName(spec: TensorSpec): string {
  return `input ${JSON.stringify(spec.name)}`;
}

/**
 * A deeply frozen copy of a signature, safe to show to users while checks rely on it.
 * @public
 */
export function freezeSpecs(specs: readonly TensorSpec[]): readonly TensorSpec[] {
  return Object.freeze(
    specs.map(({ name, dtype, shape }) =>
      Object.freeze({ name, dtype, shape: Object.freeze([...shape]) }),
    ),
  );
}
