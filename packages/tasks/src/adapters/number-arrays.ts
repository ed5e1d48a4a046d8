import { isTurnOver, paced, type Steps } from '@tensorport/core/backend';

/** Vectors as the plain arrays that other libraries take. */
export function toNumberArrays(vectors: readonly Float32Array[]): Promise<number[][]> {
  return paced(convert(vectors));
}

function* convert(vectors: readonly Float32Array[]): Steps<number[][]> {
  const arrays: number[][] = [];
  for (const vector of vectors) {
    arrays.push(Array.from(vector));
    if (isTurnOver()) yield;
  }
  return arrays;
}
