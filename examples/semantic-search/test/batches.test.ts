import { expect, test } from 'vitest';
import { intoBatches } from '../src/batches.js';

test('texts of every length fit batches of 512 places, and each lies once under the mask', () => {
  const texts = Array.from({ length: 511 }, (_, index) => ({
    ids: new Array(512 - index).fill(index + 1),
  }));
  const batches = [...intoBatches(texts)];
  expect(Math.max(...batches.map(({ ids }) => ids.length))).toBe(512);

  const seen = batches.flatMap(({ rows, shape: [, length], ids, mask }) =>
    rows.map(({ index }, row) => ({
      index,
      ids: [...ids].filter((_, place) => mask[place] && Math.floor(place / length) === row),
    })),
  );
  expect(seen.sort((a, b) => a.index - b.index).map(({ ids }) => ({ ids }))).toEqual(texts);
});
