import { badFile, invalid, unsupported } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  asRows,
  broadcast,
  convert,
  describe,
  elementwise,
  equal,
  fromSize,
  gather,
  iota,
  less,
  listed,
  marksOf,
  minimum,
  multiply,
  reduce,
  reshape,
  scalar,
  scatter,
  sizeOf,
  transpose,
  type Value,
} from '@tensorport/graph/ir';
import type { Attributes } from './attributes.js';
import { operator } from './operator.js';

/** The n-grams of one length, as `[count, length]`, and the output that each counts toward. */
interface Pool {
  readonly grams: Value;
  readonly outputs: Value;
}

export const TfIdfVectorizer = operator(1, ({ inputs: [x], attributes }) => {
  if (attributes.has('pool_strings')) throw unsupported('a pool of strings');
  if (x.shape.length < 1 || x.shape.length > 2) {
    throw invalid(`the input must have one or two axes, but is ${describe(x)}`);
  }
  const outputs = attributes.table('ngram_indexes');
  if (outputs.some((output) => output < 0)) throw badFile('ngram_indexes must not be negative');
  const width = outputs.reduce((most, output) => Math.max(most, output + 1), 0);
  const skips = attributes.int('max_skip_count');
  if (skips < 0) throw badFile(`max_skip_count must not be negative, but is ${skips}`);

  const rows = asRows(convert(x, 'int64'), x.shape.length - 1);
  const counts = poolsOf(attributes, outputs).reduce(
    (sums, pool) => scatter(sums, pool.outputs, occurrences(rows, pool.grams, skips), 'add'),
    broadcast(scalar('int64', 0), [width, sizeOf(rows, 0)]),
  );
  const frequencies = reshape(transpose(counts, [1, 0]), x.shape.with(-1, width));
  return weighted(convert(frequencies, 'float32'), width, outputs, attributes);
});

/** Those of the lengths that are to be counted. */
function poolsOf(attributes: Attributes, outputs: readonly number[]): Pool[] {
  const tokens = attributes.get('pool_int64s', 'integers') ?? [];
  const starts = attributes.ints('ngram_counts');
  const [shortest, longest] = [
    attributes.int('min_gram_length'),
    attributes.int('max_gram_length'),
  ];
  const pools: Pool[] = [];
  let taken = 0;
  for (const [at, start] of starts.entries()) {
    const [length, end] = [at + 1, starts[at + 1] ?? tokens.length];
    const count = (end - start) / length;
    const isInside = start >= 0 && start <= end && end <= tokens.length;
    if (!isInside || !Number.isInteger(count) || taken + count > outputs.length) {
      throw badFile(`ngram_counts, ngram_indexes and the pool disagree on the ${length}-grams`);
    }
    if (count > 0 && length >= shortest && length <= longest) {
      pools.push({
        grams: listed('int64', [count, length], tokens.slice(start, end)),
        outputs: listed('int64', [count], outputs.slice(taken, taken + count)),
      });
    }
    taken += count;
  }
  return pools;
}

/** How often each of `grams` is in each of `rows`, with up to `skips` tokens between its own. */
function occurrences(rows: Value, grams: Value, skips: number): Value {
  const [size, length] = [sizeOf(rows, 1), sizeOf(grams, 1)];
  // By distance, start and place in the n-gram.
  const shape = [length === 1 ? 1 : dims.min(skips + 1, size), size, length];
  const along = (axis: number): Value => iota('int64', shape, axis);
  const places = add(along(1), multiply(add(along(0), 1), along(2)));
  const tokens = gather(rows, minimum(places, fromSize('int64', dims.subtract(size, 1))), 1);
  const wanted = reshape(grams, [sizeOf(grams, 0), 1, 1, 1, length]);
  const matches = elementwise('and', equal(tokens, wanted), less(places, fromSize('int64', size)));
  return reduce(reduce(marksOf(matches), 'minimum', [4]), 'add', [2, 3]);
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
