// How long a context and how large a cache a decoder gets.

import { TensorportError } from '@tensorport/core';
import { invalidArgument } from '@tensorport/core/backend';
import { PAGE_LENGTH } from '@tensorport/graph/ir';
import type { DecoderOptions } from './decoder.js';
import { pagesFor } from './page-pool.js';

const MOST_DEFAULT_BYTES = 2 ** 31;

export interface Budget {
  readonly contextLength: number;
  readonly pageCount: number;
  readonly pageBytes: number;
}

/** `model.contextLength` is the most tokens that it was made for. */
export function budgetOf(model: Omit<Budget, 'pageCount'>, options: DecoderOptions): Budget {
  const { contextLength, cacheBytes } = options;
  const wanted = contextLength ?? model.contextLength;
  if (wanted > model.contextLength) {
    const expected = `at most the model's own, ${model.contextLength}`;
    throw invalidArgument('contextLength', expected, wanted);
  }
  const { pageBytes } = model;
  const bytes = cacheBytes ?? Math.min(pagesFor(wanted) * pageBytes, MOST_DEFAULT_BYTES);
  const pageCount = Math.floor(bytes / pageBytes);
  const least = contextLength ?? 1;
  if (pageCount < pagesFor(least)) {
    const needed = pagesFor(least) * pageBytes;
    const detail = `a cache of ${bytes} bytes holds ${pageCount * PAGE_LENGTH} of this model's tokens, not ${least}.`;
    throw new TensorportError('INVALID_ARGUMENT', detail, {
      fix: `Raise cacheBytes to ${needed}${contextLength ? ', or lower contextLength' : ' or more'}.`,
    });
  }
  return { contextLength: Math.min(wanted, pageCount * PAGE_LENGTH), pageCount, pageBytes };
}
