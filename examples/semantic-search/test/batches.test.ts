import { expect, test } from 'vitest';
import { intoBatches } from '../src/batches.js';

test('texts of every length take five shapes, and each lies once under the mask', () => {
  const texts = Array.from({ length: 511 }, (_, index) => ({
    ids: new Array(512 - index).fill(index + 1),
  }));
  const batches = [...intoBatches(texts)];
  expect(new Set(batches.map(({ shape }) => String(shape))).size).toBe(5);

  const seen = batches.flatMap(({ rows, shape: [, length], ids, mask }) =>
    rows.map(({ index }, row) => ({
      index,
      ids: [...ids].filter((_, place) => mask[place] && Math.floor(place / length) === row),
    })),
  );
  expect(seen.sort((a, b) => a.index - b.index).map(({ ids }) => ({ ids }))).toEqual(texts);
});
