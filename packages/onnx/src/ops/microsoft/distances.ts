import { sqrt } from '@tensorport/graph/ir';
import { squaredDistances } from '../distances.js';
import { checkFloats, checkRank } from '../expectations.js';
import { operator } from '../operator.js';

export const CDist = operator(2, ({ inputs: [a, b], attributes }) => {
  checkFloats(a, b);
  checkRank('A', a, 2);
  checkRank('B', b, 2);
  const isSquared = attributes.choice('metric', ['sqeuclidean', 'euclidean']) === 'sqeuclidean';
  return isSquared ? squaredDistances(a, b) : sqrt(squaredDistances(a, b));
});
