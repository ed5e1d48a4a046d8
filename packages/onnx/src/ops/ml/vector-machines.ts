// Support vector machines, as libsvm trains them. One with no support vectors is a linear model.

import { badFile } from '@tensorport/graph';
import {
  add,
  concat,
  elementwise,
  exp,
  less,
  multiply,
  narrow,
  reduceInPlace,
  scalar,
  select,
  type Value,
} from '@tensorport/graph/ir';
import type { Attributes } from '../attributes.js';
import { squaredDistances } from '../distances.js';
import { positionOf } from '../extreme.js';
import { operator } from '../operator.js';
import { type Labels, labelsOf, withLabels } from './labels.js';
import { checkLengths, floatsOf, table } from './lists.js';
import { coupled, sumsOfPairs, votesOf } from './pairs.js';
import { productsOf, rowsOf, vectorsFor } from './rows.js';
import { forBothClasses, transformed, transformOf } from './scores.js';

const KERNEL_ATTRIBUTES = ['kernel_type', 'kernel_params', 'support_vectors'];

export const SVMRegressor = operator(1, ({ inputs: [x], attributes }) => {
  // onnxruntime applies none.
  transformOf(attributes);
  attributes.ignore(...KERNEL_ATTRIBUTES);
  const count = attributes.int('n_supports', 0);
  const rows = count > 0 ? similarities(rowsOf(x), attributes, count) : rowsOf(x);
  const scores = linearScores(rows, attributes, 1);
  if (!attributes.flag('one_class')) return scores;
  return select(less(0, scores), scalar('float32', 1), -1);
});

export const SVMClassifier = withLabels(
  operator(1, ({ inputs: [x], attributes }) => {
    const labels = labelsOf(attributes, 'classlabels_ints');
    const transform = transformOf(attributes);
    const counts = attributes.ints('vectors_per_class', []);
    const [slopes, offsets] = [floatsOf(attributes, 'prob_a'), floatsOf(attributes, 'prob_b')];
    if (counts.every((count) => count === 0)) {
      attributes.ignore(...KERNEL_ATTRIBUTES);
      const scores = linearScores(rowsOf(x), attributes, labels.count);
      const label = linearLabel(scores, attributes, labels, slopes.length > 0);
      return [label, transformed(scores, transform)];
    }
    checkLengths(labels.count, { vectors_per_class: counts });
    const margins = marginsOf(rowsOf(x), attributes, counts);
    const label = labels.at(positionOf('maximum', votesOf(margins, labels.count), 1));
    if (slopes.length > 0) {
      checkLengths(pairCount(counts), { prob_a: slopes, prob_b: offsets });
      const odds = elementwise('negate', add(multiply(margins, table(slopes)), table(offsets)));
      return [label, transformed(coupled(elementwise('logistic', odds), labels.count), transform)];
    }
    if (labels.count > 2) return [label, transformed(margins, transform)];
    return [
      label,
      forBothClasses(margins, transform, transform === 'NONE' ? 'margin' : 'probability'),
    ];
  }),
);

function pairCount({ length }: readonly number[]): number {
  return (length * (length - 1)) / 2;
}

/** The kernel of each row with each of `count` support vectors. */
function similarities(rows: Value, attributes: Attributes, count: number): Value {
  const kind = attributes.choice('kernel_type', ['LINEAR', 'POLY', 'RBF', 'SIGMOID']);
  const [gamma = 0, constant = 0, degree = 0] = floatsOf(attributes, 'kernel_params');
  const vectors = vectorsFor(rows, floatsOf(attributes, 'support_vectors'), count);
  if (kind === 'RBF') return exp(multiply(squaredDistances(rows, vectors), -gamma));
  if (kind === 'LINEAR') return productsOf(rows, vectors);
  const affine = add(multiply(productsOf(rows, vectors), gamma), constant);
  if (kind === 'SIGMOID') return elementwise('tanh', affine);
  if (degree !== 2 && degree !== 3) return elementwise('power', affine, degree);
  const square = multiply(affine, affine);
  return degree === 2 ? square : multiply(square, affine);
}

function linearScores(rows: Value, attributes: Attributes, count: number): Value {
  const [rho] = floatsOf(attributes, 'rho');
  if (rho === undefined) throw badFile('the attribute "rho" is missing');
  return add(productsOf(rows, vectorsFor(rows, floatsOf(attributes, 'coefficients'), count)), rho);
}

/** Of two classes onnxruntime takes the second whenever either score is high, unless it has probabilities. */
function linearLabel(
  scores: Value,
  attributes: Attributes,
  labels: Labels,
  hasProbabilities: boolean,
): Value {
  const best = positionOf('maximum', scores, 1);
  if (labels.count !== 2 || hasProbabilities) return labels.at(best);
  const peak = reduceInPlace(scores, 'maximum', [1]);
  const isSigned = floatsOf(attributes, 'coefficients').some((weight) => weight < 0);
  return labels.at(
    select(isSigned ? less(0, peak) : elementwise('lessOrEqual', 0.5, peak), 1, best),
  );
}

/** For each pair of classes, how far a row lies on the side of the first. */
function marginsOf(rows: Value, attributes: Attributes, counts: readonly number[]): Value {
  if (counts.length < 2 || counts.some((count) => count < 0)) {
    throw badFile('it needs two classes or more, with no negative count of vectors');
  }
  const [coefficients, rho] = [floatsOf(attributes, 'coefficients'), floatsOf(attributes, 'rho')];
  const total = counts.reduce((sum, count) => sum + count);
  checkLengths(pairCount(counts), { rho });
  checkLengths((counts.length - 1) * total, { coefficients });
  const kernels = similarities(rows, attributes, total);
  const weights = table(coefficients, [counts.length - 1, total]);
  if (counts.length === 2) return add(productsOf(kernels, weights), table(rho));
  let end = 0;
  const parts = counts.map((count) => {
    end += count;
    return productsOf(
      narrow(kernels, 1, end - count, count),
      narrow(weights, 1, end - count, count),
    );
  });
  return add(sumsOfPairs(concat(parts, 1), counts.length), table(rho));
}
