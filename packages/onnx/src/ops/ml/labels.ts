import { badFile } from '@tensorport/graph';
import {
  convert,
  gather,
  listed,
  multiply,
  reshape,
  sizeOf,
  type Value,
} from '@tensorport/graph/ir';
import type { Attributes } from '../attributes.js';
import type { Operator, TextUse } from '../operator.js';
import { checkStringsAt, hasStrings } from '../text/movers.js';

/** A classifier's labels. Each function takes a column, of positions or of bools, and gives a vector. */
export interface Labels {
  readonly count: number;
  at(positions: Value): Value;
  /** For where onnxruntime gives 0 or 1 in the place of an integer label. */
  numbered(isPositive: Value): Value;
}

const STRINGS = 'classlabels_strings';

/** A classifier whose first output is strings if its labels are. */
export function withLabels(classifier: Operator): Operator {
  const text: TextUse = {
    attributes: { [STRINGS]: [] },
    gives(node) {
      checkStringsAt(node, []);
      return [hasStrings(node, STRINGS), false];
    },
  };
  return { ...classifier, text };
}

export function labelsOf(
  attributes: Attributes,
  name: 'classlabels_ints' | 'classlabels_int64s',
): Labels {
  const strings = attributes.texts(STRINGS);
  const integers = attributes.get(name, 'integers') ?? [];
  if (strings) {
    const count = sizeOf(strings, 0) as number;
    const at = (positions: Value): Value => gather(strings, vectorOf(positions), 0);
    // Of one label, no other can be the answer.
    return {
      count,
      at,
      numbered: (column) => at(multiply(convert(column, 'int64'), Number(count > 1))),
    };
  }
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
