import { inSlices, type Steps } from '@tensorport/core/backend';
import { operator } from '../operator.js';
import { mapped, onStrings } from './rows.js';

const KEYS_PER_STEP = 1024;

/** Integers in the order of the strings' UTF-8 bytes, which their codes are not. */
export const ranks = operator(1, ({ inputs: [x] }) =>
  onStrings(
    [x],
    () =>
      function* ({ shape, data }) {
        // Latin-1 has one character for each byte, so JavaScript's own order is then the right one.
        const keys = yield* mapped(data, (text) => Buffer.from(text).toString('latin1'));
        const order = yield* orderOf(keys, 0, keys.length);
        const found = new Int32Array(keys.length);
        let [rank, last] = [-1, undefined as string | undefined];
        yield* inSlices(order.length, KEYS_PER_STEP, (start, end) => {
          for (const at of order.subarray(start, end)) {
            if (keys[at] !== last) [rank, last] = [rank + 1, keys[at]];
            found[at] = rank;
          }
        });
        return [{ dtype: 'int32', shape, data: found }];
      },
  ),
);

/** The positions from `start` to `end`, by their keys. It is a merge sort, as `sort` cannot pause. */
function* orderOf(keys: readonly string[], start: number, end: number): Steps<Int32Array> {
  const compare = (a: number, b: number): number =>
    (keys[a] as string) < (keys[b] as string) ? -1 : Number(keys[a] !== keys[b]);
  const order = new Int32Array(end - start);
  if (order.length <= KEYS_PER_STEP) {
    yield;
    return order.map((_, at) => start + at).sort(compare);
  }
  const middle = (start + end) >>> 1;
  const [left, right] = [yield* orderOf(keys, start, middle), yield* orderOf(keys, middle, end)];
  let fromLeft = 0;
  yield* inSlices(order.length, KEYS_PER_STEP, (first, last) => {
    for (let at = first; at < last; at++) {
      const [a, b] = [left[fromLeft], right[at - fromLeft]];
      const isLeft = b === undefined || (a !== undefined && compare(a, b) <= 0);
      order[at] = (isLeft ? a : b) as number;
      if (isLeft) fromLeft++;
    }
  });
  return order;
}
