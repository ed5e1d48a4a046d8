import { operator } from '../operator.js';
import { mapped, onStrings } from './rows.js';

/** Integers in the order of the strings' UTF-8 bytes, which their codes are not. */
export const ranks = operator(1, ({ inputs: [x] }) =>
  onStrings(
    [x],
    () =>
      function* ({ shape, data }) {
        // Latin-1 has one character for each byte, so JavaScript's own order is then the right one.
        const keys = yield* mapped(data, (text) => Buffer.from(text).toString('latin1'));
        const places = new Map([...new Set(keys)].sort().map((key, at) => [key, at]));
        const found = yield* mapped(keys, (key) => places.get(key) as number);
        return [{ dtype: 'int32', shape, data: new Int32Array(found) }];
      },
  ),
);
