import { DTYPES, type DType } from '../dtypes.js';
import { arrayOver, bytesOf } from '../host/arrays.js';
import { hostTensor } from '../host/encode.js';
import type { HostTensor } from '../host/host-tensor.js';
import { elementCount } from '../shape.js';

/** The operands of the arithmetic program. */
export const A: HostTensor<'float32'> = hostTensor('float32', [4], [10, 20, 30, 40]);
export const B: HostTensor<'float32'> = hostTensor('float32', [4], [1, 2, 3, 4]);

/** A tensor of arbitrary bits, NaNs included, that is the same every time. */
export function sample<D extends DType>(dtype: D, shape: readonly number[]): HostTensor<D> {
  const bitCount = elementCount(shape) * DTYPES[dtype].bits;
  const bytes = new Uint8Array(Math.ceil(bitCount / 8));
  let state = 1;
  for (let index = 0; index < bytes.length; index++) {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    bytes[index] = state >>> (dtype === 'bool' ? 31 : 24);
  }
  if (bitCount % 8 > 0) bytes[bytes.length - 1] = (bytes.at(-1) ?? 0) % 2 ** (bitCount % 8);
  return { dtype, shape, data: arrayOver(dtype, bytes) } as HostTensor<D>;
}

/** The elements at `indices`, packed. It goes bit by bit, to share no logic with what it checks. */
export function pick({ dtype, data }: HostTensor, indices: readonly number[]): Uint8Array {
  const { bits } = DTYPES[dtype];
  const source = bytesOf(data);
  const picked = new Uint8Array(Math.ceil((indices.length * bits) / 8));
  for (let to = 0; to < indices.length * bits; to++) {
    const from = (indices[Math.floor(to / bits)] ?? 0) * bits + (to % bits);
    const bit = ((source[from >> 3] ?? 0) >> (from & 7)) & 1;
    picked[to >> 3] = (picked[to >> 3] ?? 0) | (bit << (to & 7));
  }
  return picked;
}

export function range(start: number, length: number): number[] {
  return Array.from({ length }, (_, index) => start + index);
}
