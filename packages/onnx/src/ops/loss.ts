import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  axesFrom,
  broadcast,
  check,
  convert,
  describe,
  divide,
  elementwise,
  equal,
  gather,
  iota,
  isInteger,
  logSoftmax,
  multiply,
  reduce,
  reshape,
  scalar,
  select,
  sizeOf,
  type Value,
  widened,
} from '@tensorport/graph/ir';
import { type Call, operator } from './operator.js';

export const NegativeLogLikelihoodLoss = operator([2, 3], (call) => {
  checkShapes(call);
  return widened(call.inputs[0], (x) => lossOf(x, call));
});

export const SoftmaxCrossEntropyLoss = operator([2, 3], (call) => {
  checkShapes(call);
  const [scores] = call.inputs;
  const logOf = (x: Value): Value => logSoftmax(x, [1]);
  return [widened(scores, (x) => lossOf(logOf(x), call)), widened(scores, logOf)];
});

function checkShapes({ inputs: [x, labels, weights] }: Call<2>): void {
  if (!isInteger(labels.dtype)) throw badFile(`labels must be integers, not ${labels.dtype}`);
  if (x.shape.length < 2 || !dims.equalShapes(labels.shape, x.shape.toSpliced(1, 1))) {
    throw invalid(`the labels must have the shape of ${describe(x)} without axis 1`);
  }
  if (weights && !dims.equalShapes(weights.shape, [sizeOf(x, 1)])) {
    throw invalid(`the weights must be one for each of ${dims.present(sizeOf(x, 1))} classes`);
  }
}

/** The weighted loss of log-probabilities whose classes lie along axis 1. */
function lossOf(x: Value, { inputs: [, given, weights], attributes, label }: Call<2>): Value {
  const labels = convert(given, 'int64');
  const isIgnored = attributes.has('ignore_index')
    ? equal(labels, attributes.int('ignore_index'))
    : broadcast(scalar('bool', 0), labels.shape);
  const counted = select(isIgnored, 0, labels);
  const classes = check(counted, counted, {
    low: 0,
    high: dims.subtract(sizeOf(x, 1), 1),
    problem: `${label}: a label must be from {low} to {high}, but is {found}`,
  });
  const isTarget = equal(iota('int64', x.shape, 1), reshape(classes, x.shape.with(1, 1)));
  const surprise = elementwise('negate', reduce(select(isTarget, x, 0), 'add', [1]));
  const weight = weights ? gather(convert(weights, x.dtype), classes, 0) : scalar(x.dtype, 1);
  const losses = select(isIgnored, 0, multiply(surprise, weight));

  const reduction = attributes.choice('reduction', ['mean', 'sum', 'none']);
  const total = (terms: Value): Value => reduce(terms, 'add', axesFrom(0, terms.shape.length));
  if (reduction === 'none') return losses;
  if (reduction === 'sum') return total(losses);
  return divide(total(losses), total(select(isIgnored, 0, weight)));
}
