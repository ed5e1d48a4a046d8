// An operator gets a map as a vector of values, and then one of keys.

import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  argsort,
  asRows,
  broadcast,
  check,
  convert,
  describe,
  gather,
  minimum,
  narrow,
  reshape,
  scalar,
  scatter,
  sizeOf,
  type Value,
} from '@tensorport/graph/ir';
import { Attributes } from '../attributes.js';
import { positionsIn } from '../look-up.js';
import { type Operator, operator, partOf } from '../operator.js';
import { checkStringsAt, hasStrings } from '../text/movers.js';
import { parsed, printed } from '../text/numerals.js';
import { integersIn } from './lists.js';

export const ZipMap: Operator = {
  ...operator(1, ({ inputs: [x], attributes }) => {
    const [strings, integers] = [
      attributes.texts('classlabels_strings'),
      integersIn(attributes, 'classlabels_int64s'),
    ];
    const keys = strings ?? integers;
    if (!keys) throw badFile('it has no class labels');
    const rank = x.shape.length;
    if (rank < 1 || rank > 2 || !dims.equal(sizeOf(x, rank - 1), sizeOf(keys, 0))) {
      throw invalid(`it has ${sizeOf(keys, 0)} labels for the columns of ${describe(x)}`);
    }
    return [asRows(x, rank - 1), keys];
  }),
  text: {
    attributes: { classlabels_strings: [] },
    givesMap: true,
    gives(node) {
      checkStringsAt(node, []);
      return [false, hasStrings(node, 'classlabels_strings')];
    },
  },
};

export const DictVectorizer: Operator = {
  ...operator(1, ({ inputs: [values, keys], attributes, textInputs }) => {
    const [strings, integers] = [
      attributes.texts('string_vocabulary'),
      integersIn(attributes, 'int64_vocabulary'),
    ];
    const vocabulary = textInputs[1] ? strings : integers;
    if (!vocabulary) throw badFile("it has no vocabulary of the type of the map's keys");
    const size = dims.exact(sizeOf(vocabulary, 0));
    const row = spread(
      values,
      positionsIn(vocabulary, keys as Value),
      size,
      scalar(values.dtype, 0),
    );
    // A word may be in the vocabulary twice.
    return reshape(gather(row, positionsIn(vocabulary, vocabulary), 0), [1, size]);
  }),
  text: {
    attributes: { string_vocabulary: [] },
    takesMap: true,
    gives: ({ textInputs = [] }) => textInputs.slice(0, 1),
  },
};

/** A vector of `size`, with `values` at their `positions`. One at `size` is dropped. */
function spread(values: Value, positions: Value, size: number, fill: Value): Value {
  return narrow(scatter(broadcast(fill, [size + 1]), positions, values, 'replace'), 0, 0, size);
}

const TARGETS = { TO_FLOAT: 'float32', TO_INT64: 'int64', TO_STRING: 'string' } as const;
/** The attribute for what onnxruntime fills a sparse row of strings with. */
const FILL = '\ud800fill';

function targetOf(attributes: Attributes): (typeof TARGETS)[keyof typeof TARGETS] {
  return TARGETS[attributes.choice('cast_to', ['TO_FLOAT', 'TO_INT64', 'TO_STRING'])];
}

const castValues = operator(1, ({ inputs: [x], attributes, textInputs: [isText] }) => {
  attributes.ignore('map_form', 'max_map', FILL);
  const target = targetOf(attributes);
  if (target === 'string') return isText ? x : printed(x, (value) => value.toFixed(6));
  return isText ? parsed(x, target) : convert(x, target);
});

export const CastMap: Operator = {
  ...operator(1, ({ inputs: [values, given], attributes }) => {
    const keys = given as Value;
    const text = reshape(attributes.texts(FILL) as Value, []);
    const fill = targetOf(attributes) === 'string' ? text : scalar(values.dtype, 0);
    const size = attributes.int('max_map', 1);
    if (attributes.choice('map_form', ['DENSE', 'SPARSE']) === 'DENSE') {
      return reshape(gather(values, argsort(keys), 0), [1, sizeOf(keys, 0)]);
    }
    if (size < 1) throw badFile(`max_map must be 1 or more, but is ${size}`);
    const condition = { low: 0, high: size, problem: 'a key must not be negative, but is {found}' };
    const places = minimum(keys, size);
    return reshape(spread(values, check(places, places, condition), size, fill), [1, size]);
  }),
  text: {
    attributes: { [FILL]: ['0.f'] },
    takesMap: true,
    gives({ attributes, textInputs }) {
      if (textInputs?.[1]) throw badFile("its map's keys must be integers");
      return [targetOf(new Attributes(attributes)) === 'string'];
    },
  },
  parts: { castValues },
  split(node, names) {
    const { inputs, attributes, textInputs } = node;
    const values = names.fresh('values');
    return [
      { ...partOf(node, 'castValues', inputs.slice(0, 1), values), attributes, textInputs },
      { ...node, inputs: inputs.with(0, values) },
    ];
  },
};
