import { quote, unsupported } from '@tensorport/graph';
import { add, convert, type Value } from '@tensorport/graph/ir';
import type { Attributes } from '../attributes.js';
import { checkFloats } from '../expectations.js';
import { listedByIds } from './forest/by-ids.js';
import { listedByPositions } from './forest/by-positions.js';
import { classify } from './forest/classes.js';
import {
  AGGREGATES,
  type Ensemble,
  ensembleOf,
  onTrees,
  scoredOf,
  scoresOf,
  whereScored,
} from './forest/ensemble.js';
import { labelsOf, withLabels } from './labels.js';
import { type Reals, realsOf, table } from './lists.js';
import { TRANSFORMS, transformed, transformOf } from './scores.js';

export const TreeEnsembleClassifier = withLabels(
  onTrees(
    function* (attributes) {
      return yield* ensembleOf(yield* listedByIds(attributes, 'class'), 'SUM');
    },
    ({ inputs: [x], attributes }, ensemble) =>
      classify(x, {
        ensemble,
        labels: labelsOf(attributes, 'classlabels_int64s'),
        bases: realsOf(attributes, 'base_values'),
        transform: transformOf(attributes),
      }),
  ),
);

export const TreeEnsembleRegressor = onTrees(
  function* (attributes) {
    const aggregate = attributes.choice('aggregate_function', ['SUM', ...AGGREGATES]);
    const listing = yield* listedByIds(attributes, 'target');
    return yield* ensembleOf(listing, aggregate, attributes.int('n_targets'));
  },
  ({ inputs: [x], attributes }, ensemble) => {
    const scores = regress(x, ensemble, realsOf(attributes, 'base_values'));
    return transformed(convert(scores, 'float32'), transformOf(attributes));
  },
);

export const TreeEnsemble = onTrees(
  function* (attributes) {
    const aggregate = numberedChoice(attributes, 'aggregate_function', AGGREGATES, 1);
    const listing = yield* listedByPositions(attributes);
    return yield* ensembleOf(listing, aggregate, attributes.int('n_targets'));
  },
  ({ inputs: [x], attributes }, ensemble) => {
    checkFloats(x);
    const scores = scoresOf(x, ensemble, ensemble.statedCount as number);
    const transform = numberedChoice(attributes, 'post_transform', TRANSFORMS, 0);
    return convert(transformed(scores, transform), x.dtype);
  },
);

/** As in onnxruntime, bases count only if each target has one, and of several only beside a weight. */
function regress(x: Value, ensemble: Ensemble, bases: Reals): Value {
  const count = ensemble.statedCount as number;
  const scores = scoresOf(x, ensemble, count);
  if (bases.length !== count) return scores;
  const based = add(scores, convert(table(bases), scores.dtype));
  return count > 1 ? whereScored(scoredOf(x, ensemble, count), based, 0) : based;
}

function numberedChoice<C extends string>(
  attributes: Attributes,
  name: string,
  choices: readonly C[],
  fallback: number,
): C {
  const number = attributes.int(name, fallback);
  const choice = choices[number];
  if (choice) return choice;
  throw unsupported(`the value ${number} of the attribute ${quote(name)}`);
}
