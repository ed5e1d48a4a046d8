import { invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  broadcast,
  check,
  coordinatesAlong,
  describe,
  fromSize,
  iota,
  type Reducer,
  scalar,
  sizeOf,
  wrapped,
} from '@tensorport/graph/ir';
import { axisIn } from './arguments.js';
import { type Attributes, saturate } from './attributes.js';
import { operator } from './operator.js';
import { elementsAt, pointsAt, scatterPoints } from './positions.js';

const REDUCERS = {
  none: 'replace',
  add: 'add',
  mul: 'multiply',
  max: 'maximum',
  min: 'minimum',
} as const;

function reducerOf(attributes: Attributes): Reducer | 'replace' {
  return REDUCERS[attributes.choice('reduction', ['none', 'add', 'mul', 'max', 'min'])];
}

export const ScatterElements = operator(
  3,
  ({ inputs: [x, indices, updates], attributes, label }) => {
    const coordinates = elementsAt(x, indices, attributes.int('axis', 0), label);
    return scatterPoints(x, coordinates, updates, reducerOf(attributes));
  },
);

/** @alias The name that it had before opset 11. */
export const Scatter = ScatterElements;

export const ScatterND = operator(3, ({ inputs: [x, indices, updates], attributes, label }) =>
  scatterPoints(x, pointsAt(x, indices, 0, label), updates, reducerOf(attributes)),
);

export const TensorScatter = operator([2, 3], ({ inputs, attributes, label }) => {
  const [cache, update] = inputs;
  const axis = axisIn(cache.shape.length, attributes.int('axis', -2));
  if (axis === 0) throw invalid('the axis must not be that of the batch');
  const room = sizeOf(cache, axis);
  if (update.shape.length !== cache.shape.length || dims.less(room, sizeOf(update, axis))) {
    throw invalid(`${describe(update)} does not fit in the cache, which is ${describe(cache)}`);
  }
  const shape = [...cache.shape.slice(0, axis), sizeOf(update, axis)];
  const given = inputs[2] ?? broadcast(scalar('int64', 0), [sizeOf(cache, 0)]);
  if (!dims.equalShapes(given.shape, [sizeOf(cache, 0)])) {
    throw invalid(`${describe(given)} must hold an index for each entry of ${describe(cache)}`);
  }
  const isCircular = attributes.choice('mode', ['linear', 'circular']) === 'circular';
  const starts = check(given, given, {
    low: 0,
    high: isCircular ? saturate(Infinity) : dims.subtract(room, sizeOf(update, axis)),
    problem: `${label}: a write index must be from {low} to {high}, but is {found}`,
  });
  const places = add(broadcast(starts, shape, [0]), iota('int64', shape, axis));
  const inside = isCircular ? wrapped(places, fromSize('int64', room)) : places;
  return scatterPoints(cache, coordinatesAlong(inside, axis), update, 'replace');
});
