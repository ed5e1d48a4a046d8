import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  asRows,
  broadcast,
  convert,
  describe,
  elementwise,
  fromSize,
  gather,
  iota,
  less,
  listed,
  minimum,
  multiply,
  narrow,
  reshape,
  scalar,
  scatter,
  sizeOf,
  type Value,
} from '@tensorport/graph/ir';
import type { Attributes } from './attributes.js';
import { positionsIn } from './look-up.js';
import { type Operator, operator } from './operator.js';
import { checkStringsAt, hasStrings } from './text/movers.js';

/** The n-grams of one length, as `[count, length]`, and the output that each counts toward. */
interface Pool {
  readonly grams: Value;
  readonly outputs: Value;
}

const vectorize = operator(1, ({ inputs: [x], attributes }) => {
  if (x.shape.length > 2) {
    throw invalid(`the input can have at most two axes, but is ${describe(x)}`);
  }
  const outputs = attributes.table('ngram_indexes');
  if (outputs.some((output) => output < 0)) throw badFile('ngram_indexes must not be negative');
  const width = outputs.reduce((most, output) => Math.max(most, output + 1), 0);
  const skips = attributes.int('max_skip_count');
  if (skips < 0) throw badFile(`max_skip_count must not be negative, but is ${skips}`);

  const rows = asRows(convert(x, 'int64'), Math.max(x.shape.length - 1, 0));
  const tokens = x.shape.length > 0 ? rows : reshape(rows, [1, 1]);
  const counts = poolsOf(attributes, outputs).reduce(
    (sums, pool) => withOccurrences(sums, tokens, pool, skips),
    broadcast(scalar('float32', 0), [sizeOf(tokens, 0), width]),
  );
  const frequencies = reshape(counts, [...x.shape.slice(0, -1), width]);
  return weighted(frequencies, width, outputs, attributes);
});

export const TfIdfVectorizer: Operator = {
  ...vectorize,
  text: {
    attributes: { pool_strings: [] },
    gives(node) {
      checkStringsAt(node, hasStrings(node, 'pool_strings') ? [0] : []);
      return [false];
    },
  },
};

/** Those of the lengths that are to be counted. */
function poolsOf(attributes: Attributes, outputs: readonly number[]): Pool[] {
  const integers = attributes.get('pool_int64s', 'integers') ?? [];
  const tokens = attributes.texts('pool_strings') ?? listed('int64', [integers.length], integers);
  const total = dims.exact(sizeOf(tokens, 0));
  const starts = attributes.ints('ngram_counts');
  const [shortest, longest] = [
    attributes.int('min_gram_length'),
    attributes.int('max_gram_length'),
  ];
  const pools: Pool[] = [];
  let taken = 0;
  for (const [at, start] of starts.entries()) {
    const [length, end] = [at + 1, starts[at + 1] ?? total];
    const count = (end - start) / length;
    const isInside = start >= 0 && start <= end && end <= total;
    if (!isInside || !Number.isInteger(count) || taken + count > outputs.length) {
      throw badFile(`ngram_counts, ngram_indexes and the pool disagree on the ${length}-grams`);
    }
    if (count > 0 && length >= shortest && length <= longest) {
      pools.push({
        grams: reshape(convert(narrow(tokens, 0, start, end - start), 'int64'), [count, length]),
        outputs: listed('int64', [count], outputs.slice(taken, taken + count)),
      });
    }
    taken += count;
  }
  return pools;
}

/** `sums`, with one more for each n-gram of the pool in each row, with up to `skips` tokens between its own. */
function withOccurrences(sums: Value, rows: Value, { grams, outputs }: Pool, skips: number): Value {
  const [count, length] = grams.shape as [number, number];
  const size = sizeOf(rows, 1);
  // By distance and start.
  const shape = [length === 1 ? 1 : dims.min(skips + 1, size), size];
  const placeOf = (at: number): Value =>
    add(iota('int64', shape, 1), multiply(add(iota('int64', shape, 0), 1), at));
  const last = fromSize('int64', dims.subtract(size, 1));
  const found = gramsAmong(grams, (at) => gather(rows, minimum(placeOf(at), last), 1));
  const isFound = elementwise('and', less(found, count), less(placeOf(length - 1), add(last, 1)));
  const starts = multiply(iota('int64', found.shape, 0), fromSize('int64', sizeOf(sums, 1)));
  const places = add(starts, gather(outputs, minimum(found, count - 1), 0));
  const marks = asRows(convert(isFound, sums.dtype));
  return reshape(scatter(asRows(sums), asRows(places), marks, 'add'), sums.shape);
}

/**
 * The row of `grams` that has the tokens at each place, or else the number of rows. A prefix goes by the
 * first row that has it, so that it and the next token make one integer to look up.
 */
function gramsAmong(grams: Value, tokensAt: (place: number) => Value): Value {
  const [count, length] = grams.shape as [number, number];
  const columnAt = (place: number): Value => reshape(narrow(grams, 1, place, 1), [count]);
  let [known, found] = [columnAt(0), tokensAt(0)];
  for (let place = 1; place < length; place++) {
    const [prefixes, column] = [known, columnAt(place)];
    const pairs = (prefix: Value, token: Value): Value =>
      add(multiply(positionsIn(prefixes, prefix), count + 1), positionsIn(column, token));
    [known, found] = [pairs(known, column), pairs(found, tokensAt(place))];
  }
  return positionsIn(known, found);
}

/** Weights go by place in the pool, as the standard's text and ONNX Runtime have it. */
function weighted(
  frequencies: Value,
  width: number,
  outputs: readonly number[],
  attributes: Attributes,
): Value {
  const mode = attributes.choice('mode', ['TF', 'IDF', 'TFIDF']);
  const weights = attributes.get('weights', 'floats');
  const terms = mode === 'IDF' ? minimum(frequencies, 1) : frequencies;
  if (mode === 'TF' || !weights?.length) return terms;
  if (weights.length < outputs.length) {
    throw badFile(`it has ${weights.length} weights for ${outputs.length} n-grams`);
  }
  const shape = [outputs.length];
  const byOutput = scatter(
    broadcast(scalar('float32', 0), [width]),
    listed('int64', shape, outputs),
    listed('float32', shape, weights.slice(0, outputs.length)),
    'replace',
  );
  return multiply(terms, byOutput);
}
