import { badFile } from '@tensorport/graph';
import { convert, gather, listed, reshape, sizeOf, type Value } from '@tensorport/graph/ir';
import type { Attributes } from '../attributes.js';

/** A classifier's labels. Each function takes a column, of positions or of bools, and gives a vector. */
export interface Labels {
  readonly count: number;
  at(positions: Value): Value;
  /** For where onnxruntime gives 0 or 1 in the place of an integer label. */
  numbered(isPositive: Value): Value;
}

export function labelsOf(
  attributes: Attributes,
  name: 'classlabels_ints' | 'classlabels_int64s',
): Labels {
  const integers = attributes.get(name, 'integers') ?? [];
  if (integers.length === 0) throw badFile('it has no labels');
  const isInOrder = integers.every((label, at) => label === at);
  const labels = listed('int64', [integers.length], integers);
  return {
    count: integers.length,
    at: (positions) => (isInOrder ? vectorOf(positions) : gather(labels, vectorOf(positions), 0)),
    numbered: vectorOf,
  };
}

function vectorOf(column: Value): Value {
  return reshape(convert(column, 'int64'), [sizeOf(column, 0)]);
}
