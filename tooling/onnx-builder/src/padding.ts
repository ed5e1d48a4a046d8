// Ways of padding that show up a fault, for tests to put in the place of graph's buckets.

import { type DType, type HostTensor, hostTensor } from '@tensorport/core';
import { bytesOf, DTYPES } from '@tensorport/core/backend';

/**
 * `none` compiles for exact sizes. `high` and `low` pad every size of every input, even one that the
 * model fixes, with NaN and the greatest integer, or with minus infinity and the least.
 */
export function testPadding(mode: 'none' | 'high' | 'low'): object {
  if (mode === 'none') return { capacityFor: () => undefined };
  return {
    isFixed: () => false,
    capacityFor: ({ size, position }: Record<'size' | 'position', number>) =>
      size + 1 + (position % 3),
    prefill: (dtype: DType, bytes: Uint8Array) =>
      Buffer.from(bytes.buffer).fill(bytesOf(poisonOf(dtype, mode === 'high').data)),
  };
}

function poisonOf(dtype: DType, isHigh: boolean): HostTensor {
  const { kind, bits } = DTYPES[dtype];
  if (kind === 'complex') return hostTensor(dtype, [], [Number.NaN, Number.NaN]);
  if (kind === 'float') return hostTensor(dtype, [], [isHigh ? Number.NaN : -Infinity]);
  if (kind === 'bool') return hostTensor(dtype, [], [Number(isHigh)]);
  const limit = 1n << BigInt(kind === 'signed' ? bits - 1 : bits);
  const least = kind === 'signed' ? -limit : 0n;
  return hostTensor(dtype, [], [isHigh ? limit - 1n : least]);
}
