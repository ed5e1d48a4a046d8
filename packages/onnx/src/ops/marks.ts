// What operators share whose output is as long as the number of elements that pass a test. One stage
// counts those, and the next takes the count as a size.

import { axesFrom, marksOf, reduce } from '@tensorport/graph/ir';
import { operator } from './operator.js';

/** The part of a node that counts nonzero elements. */
export const count = operator(1, ({ inputs: [x] }) =>
  reduce(marksOf(x), 'add', axesFrom(0, x.shape.length)),
);
