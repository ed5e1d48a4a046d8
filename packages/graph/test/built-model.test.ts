import { channel } from 'node:diagnostics_channel';
import { createClient, hostTensor } from '@tensorport/core';
import { zerosOn } from '@tensorport/core/backend';
import cpuBackend from '@tensorport/cpu';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { add, reduce } from '../src/ir.js';
import { Rerun } from '../src/model/rerun.js';
import { buildModel } from '../src/trace.js';
import { pjrt } from './clients.js';

const cpu = await createClient(cpuBackend);
afterAll(() => cpu.dispose());

const vector = { dtype: 'int32', shape: ['length'] };
const ACCUMULATOR = {
  inputs: { state: vector, x: vector },
  outputs: { next: vector, total: { dtype: 'int32', shape: [] } },
  *build({ state, x }) {
    const next = add(state, x);
    yield;
    return { next, total: reduce(next, 'add', [0]) };
  },
};

const integers = (...list) => hostTensor('int32', [list.length], list);
const zeros = (client, length) => zerosOn(client.devices[0], { dtype: 'int32', shape: [length] });

describe.for([
  ['cpu', cpu],
  ['pjrt', pjrt],
])('a model that a function builds, on %s', ([, client]) => {
  test('threads a donated state through calls whose sizes repeat and change', async () => {
    await using model = await buildModel(ACCUMULATOR, client);
    for (const x of [[1, 2], [1, 2, 3], [4]]) {
      let state = await zeros(client, x.length);
      for (const round of [1, 2, 3]) {
        const { next, total } = await model.run({ state, x: integers(...x) }, { donate: [state] });
        expect(() => state.readSync()).toThrow('DISPOSED');
        expect([...(await next.read())]).toEqual(x.map((each) => round * each));
        expect((await total.read())[0]).toBe(round * x.reduce((a, b) => a + b));
        state = next;
      }
    }
  });

  test('refuses wrong feeds after right ones of the same sizes', async () => {
    await using model = await buildModel(ACCUMULATOR, client);
    const run = async (feeds) => {
      const state = await zeros(client, 2);
      return model.run({ state, ...feeds }, { donate: [state] });
    };
    const x = integers(1, 2);
    await run({ x });
    const short = { ...x, data: new Int32Array(1) };
    for (const feeds of [{}, { x, y: x }, { x: null }, { x: short }, { x: integers(1, 2, 3) }]) {
      await expect(run(feeds)).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
    }
    await model.dispose();
    await expect(run({ x })).rejects.toMatchObject({ code: 'DISPOSED' });
  });
});

test('on cpu one trace serves all sizes, and a repeated call skips the executor', async () => {
  const onTrace = vi.fn();
  channel('tensorport:trace').subscribe(onTrace);
  onTestFinished(() => void channel('tensorport:trace').unsubscribe(onTrace));
  const noted = vi.spyOn(Rerun, 'of');
  await using model = await buildModel(ACCUMULATOR, cpu);
  for (const length of [1, 1, 7, 7, 7, 2]) {
    const state = await zeros(cpu, length);
    await model.run({ state, x: integers(...new Array(length).fill(1)) }, { donate: [state] });
  }
  expect([onTrace.mock.calls.length, noted.mock.calls.length]).toEqual([1, 3]);
});
