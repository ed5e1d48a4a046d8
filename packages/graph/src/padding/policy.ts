import type { DType } from '@tensorport/core';

/** One of a call's varying sizes, which is 1 or more. */
export interface VaryingSize {
  readonly size: number;
  /** Its place among the call's facts. */
  readonly position: number;
  /** For an input that the program appends to, as a decoder does to its cache: the result's size. */
  readonly grown: number | undefined;
}

/** The choices that padding leaves open. None of them changes a result. */
export interface PaddingPolicy {
  /** Whether a size that the model declares for an input is compiled as a constant. */
  isFixed(declared: number | string): declared is number;
  /** The room to compile for, or nothing to compile for just that size. */
  capacityFor(varying: VaryingSize): number | undefined;
  /** Prepares the zeros that an input is then copied into. */
  prefill?(dtype: DType, bytes: Uint8Array): void;
}

/** Small sizes are batches, where one more is much more work. Later buckets waste at most a fifth. */
export function bucketOf(size: number): number {
  if (size <= 4) return Math.max(size, 1);
  const step = size <= 16 ? 8 : Math.max(16, 2 ** Math.floor(Math.log2(size - 1) - 2));
  return Math.ceil(size / step) * step;
}

/** A size that grows by a step with each call passes through every bucket, so it gets few. */
function growingBucketOf(size: number): number {
  return size <= 1024 ? 2 ** Math.ceil(Math.log2(Math.max(size, 32))) : bucketOf(size);
}

/** Rounds each size up to a bucket. */
export const PADDING: PaddingPolicy = {
  isFixed: (declared) => typeof declared === 'number',
  capacityFor({ size, grown }) {
    if (grown !== undefined) return growingBucketOf(grown);
    return size > 1 ? bucketOf(size) : undefined;
  },
};
