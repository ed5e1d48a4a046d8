import { type ArrayOf, checkDType, type DType } from '../dtypes.js';
import { invalidArgument } from '../errors.js';
import { checkShape, elementCount, type TensorType } from '../shape.js';
import { checkArray } from './arrays.js';

/**
 * A tensor as plain data, row-major.
 * @public
 */
export type HostTensor<D extends DType = DType> = {
  [K in D]: { readonly dtype: K; readonly shape: readonly number[]; readonly data: ArrayOf<K> };
}[D];

/**
 * A host tensor whose dtype, shape and length agree. `bytes` is a view of the caller's array.
 * @public
 */
export interface HostBytes extends TensorType {
  readonly bytes: Uint8Array;
}

export function checkHostTensor(host: unknown, subject: string): HostBytes {
  if (typeof host !== 'object' || host === null || !('data' in host)) {
    throw invalidArgument(subject, 'a tensor, such as hostTensor(dtype, shape, values)', host);
  }
  const fields = host as Record<keyof HostTensor, unknown>;
  const dtype = checkDType(fields.dtype, subject);
  const shape = checkShape(fields.shape, subject);
  const bytes = checkArray(fields.data, dtype, elementCount(shape), `the data of ${subject}`);
  return { dtype, shape, bytes };
}
