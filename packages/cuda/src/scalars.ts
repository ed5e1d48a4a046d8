import { DTYPES, invalidArgument } from '@tensorport/core/backend';
import type { Scalar, ScalarDType } from './api.js';

const SCALAR_DTYPES: ReadonlySet<unknown> = new Set(
  Object.keys(DTYPES).filter((dtype) => /^(bool|u?int(8|16|32|64)|float(32|64))$/.test(dtype)),
);

/** A copy of a scalar, whose value is still to be checked. Undefined for anything else. */
export function scalarOf(given: unknown): Scalar<unknown> | undefined {
  if (typeof given !== 'object' || given === null || !('value' in given)) return undefined;
  const { dtype, value } = given as Scalar<unknown>;
  return SCALAR_DTYPES.has(dtype) ? { dtype, value } : undefined;
}

/** Writes a scalar at `at`, where there are 8 bytes of room. It never wraps or truncates one. */
export function writeScalar(
  view: DataView,
  at: number,
  { dtype, value }: Scalar<unknown>,
): boolean {
  if (dtype === 'float32' || dtype === 'float64') {
    if (typeof value !== 'number') return false;
    if (dtype === 'float32') view.setFloat32(at, value, true);
    else view.setFloat64(at, value, true);
    return true;
  }
  const integer = dtype === 'bool' && typeof value === 'boolean' ? Number(value) : value;
  if (typeof integer !== 'bigint' && !Number.isSafeInteger(integer)) return false;
  const [least, end] = rangeOf(dtype);
  if ((integer as number) < least || (integer as number) >= end) return false;
  // Little-endian, so a narrower integer is the first bytes of a wider one.
  if (DTYPES[dtype].bits === 64) view.setBigUint64(at, BigInt(integer as number), true);
  else view.setUint32(at, Number(integer), true);
  return true;
}

export function badScalar(subject: string, { dtype, value }: Scalar<unknown>): Error {
  return invalidArgument(`the value of ${subject}`, `one that ${dtype} holds`, value);
}

function rangeOf(dtype: ScalarDType): [least: number, end: number] {
  const { kind, bits } = DTYPES[dtype];
  if (kind === 'bool') return [0, 2];
  return kind === 'signed' ? [-(2 ** (bits - 1)), 2 ** (bits - 1)] : [0, 2 ** bits];
}
