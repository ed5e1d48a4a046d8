import { bytesOf, elementCount, type Steps } from '@tensorport/core/backend';
import { badFile, type Texts } from '@tensorport/graph';
import type { Weight } from './graph.js';

/** Strings of the model's file, as a tensor of their codes. */
export function* textWeight(
  shape: readonly number[],
  strings: readonly string[],
  texts: Texts,
): Steps<Weight> {
  if (strings.length !== elementCount(shape)) {
    throw badFile(
      `a tensor of strings has the shape [${shape.join(', ')}], but ${strings.length} strings`,
    );
  }
  const { dtype, data } = yield* texts.encode({ shape, data: strings });
  return { dtype, shape, bytes: bytesOf(data), isText: true };
}
