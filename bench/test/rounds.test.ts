import { expect, test } from 'vitest';
import { alternate } from '../src/rounds.js';

test('the sides take turns going first', { timeout: 60_000 }, async () => {
  let turn = 0;
  const take = async () => ++turn;
  expect(await alternate(3, { ours: take, peer: take })).toEqual({
    ours: [1, 4, 5],
    peer: [2, 3, 6],
  });
});
