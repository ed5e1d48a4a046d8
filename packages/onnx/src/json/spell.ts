import { type HostTensor, toFloat32 } from '@tensorport/core';
import { DTYPES } from '@tensorport/core/backend';
import type { HostText } from '@tensorport/graph';

/**
 * Gives each element of a tensor as strict JSON that reads back exactly.
 * @public
 */
export function spellerOf(tensor: HostTensor | HostText): (index: number) => string {
  if (tensor.dtype === 'string') return (index) => JSON.stringify(tensor.data[index]);
  const { kind, bits } = DTYPES[tensor.dtype];
  const isEncoded = bits < 8 || (kind === 'float' && bits < 32);
  const values = isEncoded ? toFloat32(tensor) : tensor.data;
  if (kind === 'bool') return (index) => String(values[index] !== 0);
  if (kind === 'signed' || kind === 'unsigned') return (index) => String(values[index]);
  return (index) => spellFloat(values[index] as number, values instanceof Float32Array);
}

/**
 * A float as strict JSON. With `isSingle`, it has just the digits that a float32 needs.
 * @public
 */
export function spellFloat(value: number, isSingle: boolean): string {
  if (!Number.isFinite(value)) return `"${value}"`;
  // Python reads -0 as the integer 0.
  if (Object.is(value, -0)) return '-0.0';
  for (let digits = 6; isSingle && digits <= 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return String(short);
  }
  return String(value);
}
