import { TensorportError } from '@tensorport/core';

/** The error for a request that is wrong. */
export function wrong(detail: string): TensorportError {
  return new TensorportError('INVALID_ARGUMENT', detail);
}
