import { badFile } from '@tensorport/graph';
import { add, less, type Value } from '@tensorport/graph/ir';
import type { Attributes } from '../attributes.js';
import { positionOf } from '../extreme.js';
import { operator } from '../operator.js';
import { labelsOf, withLabels } from './labels.js';
import { floatsOf, table } from './lists.js';
import { productsOf, rowsOf, vectorsFor } from './rows.js';
import { forBothClasses, transformed, transformOf } from './scores.js';

export const LinearRegressor = operator(1, ({ inputs: [x], attributes }) =>
  transformed(scoresOf(x, attributes, attributes.int('targets', 1)), transformOf(attributes)),
);

export const LinearClassifier = withLabels(
  operator(1, ({ inputs: [x], attributes }) => {
    attributes.ignore('multi_class');
    const labels = labelsOf(attributes, 'classlabels_ints');
    const count = floatsOf(attributes, 'intercepts').length || labels.count;
    if (count > labels.count) throw badFile(`it has ${count} scores for ${labels.count} labels`);
    const scores = scoresOf(x, attributes, count);
    const transform = transformOf(attributes);
    if (count === 1 && labels.count === 2) {
      return [labels.at(less(0, scores)), forBothClasses(scores, transform, 'probability')];
    }
    const label =
      count === 1 ? labels.numbered(less(0, scores)) : labels.at(positionOf('maximum', scores, 1));
    return [label, transformed(scores, transform)];
  }),
);

/** As in onnxruntime, intercepts count only if each score has one. */
function scoresOf(x: Value, attributes: Attributes, count: number): Value {
  const rows = rowsOf(x);
  const products = productsOf(rows, vectorsFor(rows, floatsOf(attributes, 'coefficients'), count));
  const intercepts = floatsOf(attributes, 'intercepts');
  return intercepts.length === count ? add(products, table(intercepts)) : products;
}
