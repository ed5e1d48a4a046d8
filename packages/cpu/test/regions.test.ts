// The time of `roiAlign` follows from its counts of samples, which are data.

import { type Client, hostTensor } from '@tensorport/core';
import { expect, test } from 'vitest';
import { connect, reach } from './clients.js';
import { Writer } from './writer.js';

const WIDTH = 8;

interface Sampling {
  readonly mean: boolean;
  readonly channels: number;
  /** Along each axis, which every bin samples from half a step on. */
  readonly counts: readonly number[];
  readonly step: number;
}

/** Pools a square image, whose elements are `-1 - row`, into one region of `counts` by `counts` bins. */
async function pool(client: Client, how: Sampling, signal?: AbortSignal): Promise<number[]> {
  const { mean, channels, counts, step } = how;
  const [shape, bins] = [
    [1, WIDTH, WIDTH, channels],
    [1, counts.length],
  ];
  const image = new Float32Array(WIDTH * WIDTH * channels).map(
    (_, at) => -1 - Math.floor(at / (WIDTH * channels)),
  );
  const tables = [
    hostTensor('float32', bins, new Float32Array(counts.length).fill(step / 2)),
    hostTensor('float32', bins, new Float32Array(counts.length).fill(step)),
    hostTensor('int64', bins, counts),
  ];
  const inputs = [
    hostTensor('float32', shape, image),
    hostTensor('int64', [1], [0]),
    ...tables,
    ...tables,
  ];
  const writer = new Writer();
  const operands = inputs.map((input) => writer.parameter(input.dtype, input.shape));
  const pooled = writer.step(
    { kind: 'kernel', target: 'roiAlign', attributes: { mean } },
    operands,
    {
      shape: [1, counts.length, counts.length, channels],
    },
  );
  using executable = await client.compile(writer.program(pooled));
  using outputs = await executable.run(inputs, { signal });
  const elements = (await outputs[0]?.as('float32').read()) ?? [];
  return [...elements].filter((_, at) => at % channels === 0);
}

test.for([1, 1 << 13])('an abort stops a bin of many samples in %i channels', async (channels) => {
  const client = await connect({ threads: 1 });
  const controller = new AbortController();
  const how = { mean: true, channels, counts: Array(8).fill(4096), step: 1 / 1024 };
  const ending = pool(client, how, controller.signal).catch((reason) => reason);
  await reach(client, { runs: 1 });
  controller.abort('stop');
  expect(await ending).toBe('stop');
});

test('bins that take several rounds give their means', async () => {
  const client = await connect();
  const how = { channels: 1 << 12, counts: [0, 3, 49], step: 1 / 8 };
  const means = await pool(client, { ...how, mean: true });
  const expected = how.counts.flatMap((down) =>
    how.counts.map((across) => (down * across === 0 ? 0 : -1 - (down * how.step) / 2)),
  );
  expect(means).toEqual(expected);
});

test('a maximum goes on from round to round, and a sample outside counts as 0', async () => {
  const client = await connect();
  const how = { mean: false, channels: 1 << 12, counts: [49] };
  // Each corner counts with its weight, and the least weight is (1/16)².
  expect(await pool(client, { ...how, step: 1 / 8 })).toEqual([-1 / 256]);
  expect((await pool(client, { ...how, step: 1 / 4 })).map(Math.abs)).toEqual([0]);
});
