import { type HostTensor, toFloat32 } from '@tensorport/core';
import { arrayOver, bytesOf, DTYPES, formatType } from '@tensorport/core/backend';

const RELATIVE = 1e-3;

/** ONNX's own. A transform's zeros come out as rounding errors of its largest terms. */
export function absoluteToleranceFor(operators: readonly string[]): number {
  return operators.includes('DFT') || operators.includes('STFT') ? 1e-3 : 1e-7;
}

/** Where `actual` first departs from `expected`, if it does. Integers must be equal. */
export function differenceOf(
  actual: HostTensor,
  expected: HostTensor,
  absolute: number,
): string | undefined {
  const [type, wantedType] = [actual, expected].map(formatType);
  if (type !== wantedType) return `is ${type}, not ${wantedType}`;
  const [ours, theirs] = [numbersOf(actual), numbersOf(expected)];
  const isInexact = ['float', 'complex'].includes(DTYPES[expected.dtype].kind);
  for (let at = 0; at < theirs.length; at++) {
    const [a, b] = [ours[at], theirs[at]] as [number, number];
    if (a === b || Object.is(a, b)) continue;
    if (isInexact && Number.isFinite(b) && Math.abs(a - b) <= absolute + RELATIVE * Math.abs(b))
      continue;
    return `has ${a} at ${at}, not ${b}`;
  }
  return undefined;
}

function numbersOf(tensor: HostTensor): ArrayLike<number | bigint> {
  const { kind, bits } = DTYPES[tensor.dtype];
  const isEncoded = bits < 8 || (kind === 'float' && bits < 32);
  return isEncoded ? toFloat32(tensor) : arrayOver(tensor.dtype, bytesOf(tensor.data));
}
