import { createClient } from '@tensorport/core';
import iree from '@tensorport/iree';
import pjrt from '@tensorport/pjrt';
import { seedsUpTo } from '@tensorport/test-kit/draws';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { loadModel, type Model } from '../src/index.js';
import { JUNK, PLACES } from './junk.js';
import { bytes, expectCoded, World } from './misuse-world.js';
import { client, runHere, useEmptyCache } from './peer.js';

/** How often each of a world's steps comes. */
const STEPS = {
  run: 30,
  burst: 5,
  pause: 15,
  settle: 10,
  abort: 10,
  read: 5,
  junk: 5,
  warmUp: 4,
  disposeTensor: 8,
  load: 4,
  disposeModel: 2,
  forget: 2,
  disposeClient: 1,
};

const rarely = (rare, common) => fc.constantFrom(rare, ...Array(7).fill(common));
const feed = fc.record({
  which: fc.nat(),
  isResult: fc.boolean(),
  // Both lengths are padded to one bucket. The greatest value is past the end of the model's table.
  values: fc
    .tuple(rarely(6, 7), rarely(2 ** 20, 0), fc.nat(99))
    .map(([length, last, first]) => Array.from({ length }, (_, at) => first + at).with(-1, last)),
});
const step = fc.record({
  name: fc.constantFrom(...Object.entries(STEPS).flatMap(([name, n]) => Array(n).fill(name))),
  which: fc.nat(),
  a: feed,
  b: feed,
  outputs: fc.constantFrom(undefined, undefined, undefined, ['sum', 'same'], ['same'], []),
  donates: rarely(true, false),
});

test.for([
  ['PJRT', pjrt],
  ['IREE', iree],
])(
  'on %s, each step of a careless program gives the right value or a coded error',
  { timeout: 600_000 },
  async ([, backend]) => {
    await useEmptyCache();
    const numRuns = seedsUpTo(20).length;
    let rightRuns = 0;
    const program = fc.array(step, { minLength: 50, maxLength: 50 });
    const holds = fc.asyncProperty(program, async (steps) => {
      await using own = await createClient(backend);
      const world = new World(own);
      await world.load();
      for (const taken of steps) await world[taken.name](taken);
      await world.finish();
      rightRuns += world.rightRuns;
    });
    await fc.assert(holds, { seed: 13, numRuns, unbiased: true, endOnFailure: true });
    expect(rightRuns).toBeGreaterThan(3 * numRuns);
  },
);

describe('a value of any type gives a coded error, and the model works afterwards', () => {
  let model: Model;
  beforeAll(async () => {
    model = await loadModel(bytes, { client });
  });
  afterAll(() => model.dispose());

  test.for(Object.keys(PLACES))('as %s', async (place) => {
    for (const junk of JUNK) await expectCoded(place, junk, model);
    const a = { dtype: 'float32', shape: [2], data: Float32Array.of(1, 9) };
    expect([...(await runHere(model, { a, b: a })).found.data]).toEqual([1, 2]);
  });
});
