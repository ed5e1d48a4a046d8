import { type HostTensor, hostTensor, toFloat32 } from '@tensorport/core';
import { arrayOver, bytesOf, DTYPES, formatType } from '@tensorport/core/backend';
import type { HostText } from '@tensorport/onnx';
import type { HostValue } from '@tensorport/onnx/tools';

type AnyTensor = HostTensor | HostText;

const RELATIVE = 1e-3;

/** ONNX's own. A transform's zeros come out as rounding errors of its largest terms. */
export function absoluteToleranceFor(operators: readonly string[]): number {
  return operators.includes('DFT') || operators.includes('STFT') ? 1e-3 : 1e-7;
}

/** Where `actual` first departs from `expected`, if it does. Integers must be equal. */
export function differenceOf(
  actual: HostValue,
  expected: HostValue,
  absolute: number,
): string | undefined {
  const [kind, wantedKind] = [actual, expected].map(kindOf);
  if (kind !== wantedKind) return `is ${kind}, not ${wantedKind}`;
  if (expected === null) return undefined;
  if (!Array.isArray(expected) && !(expected instanceof Map)) {
    return betweenTensors(actual as AnyTensor, expected, absolute);
  }
  for (const [key, wanted] of expected.entries()) {
    const found =
      actual instanceof Map ? actual.get(key as string) : (actual as HostValue[])[key as number];
    const difference = differenceOf(boxed(found), boxed(wanted), absolute);
    if (difference) return `at ${key} ${difference}`;
  }
  return undefined;
}

function kindOf(value: HostValue): string {
  if (value === null) return 'empty';
  if (Array.isArray(value)) return `a sequence of ${value.length}`;
  return value instanceof Map ? `a map of ${value.size}` : formatType(value);
}

/** A map's value as a tensor. */
function boxed(value: HostValue | string | number | bigint | undefined): HostValue {
  if (typeof value === 'number') return hostTensor('float64', [], [value]);
  if (typeof value === 'object' || value === undefined) return value ?? null;
  return { dtype: 'string', shape: [], data: [String(value)] };
}

function betweenTensors(
  actual: AnyTensor,
  expected: AnyTensor,
  absolute: number,
): string | undefined {
  const [ours, theirs] = [elementsOf(actual), elementsOf(expected)];
  const isInexact =
    expected.dtype !== 'string' && ['float', 'complex'].includes(DTYPES[expected.dtype].kind);
  for (let at = 0; at < theirs.length; at++) {
    const [a, b] = [ours[at], theirs[at]] as [number, number];
    if (a === b || Object.is(a, b)) continue;
    if (isInexact && Number.isFinite(b) && Math.abs(a - b) <= absolute + RELATIVE * Math.abs(b))
      continue;
    return `has ${a} at ${at}, not ${b}`;
  }
  return undefined;
}

function elementsOf(tensor: AnyTensor): ArrayLike<number | bigint | string> {
  if (tensor.dtype === 'string') return tensor.data;
  const { kind, bits } = DTYPES[tensor.dtype];
  const isEncoded = bits < 8 || (kind === 'float' && bits < 32);
  return isEncoded ? toFloat32(tensor) : arrayOver(tensor.dtype, bytesOf(tensor.data));
}
