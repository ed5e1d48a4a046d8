import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { setTimeout } from 'node:timers/promises';
import { inspect } from 'node:util';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import { expect, onTestFinished, test, vi } from 'vitest';
import ours from '../src/index.js';
import { contentsOf, expectBothFail, expectSame, open, sampleModel } from './peer.js';

/** No backend pads this many, which would take a read of its own. */
const ROWS = 512;

const largeFeeds = (ort, rows = ROWS) => ({
  x: new ort.Tensor(
    Float32Array.from({ length: 2 * rows }, (_, at) => at),
    [rows, 2],
  ),
});

/** The peer has `data` among the fields only up to version 1.16. */
const withData = (copy) => ({ data: copy.cpuData, ...copy });

/** A session, and an output that fits its input and has not been looked at. */
async function start(ort) {
  const session = await open(ort);
  return { session, sum: (await session.run(largeFeeds(ort), ['sum'])).sum };
}

/** A session on a client that no other test has left outputs on. */
async function openAlone(threads, source = sampleModel()) {
  const attempts = [];
  const collect = (message) => attempts.push(message);
  subscribe('tensorport:provider', collect);
  const session = await ours.InferenceSession.create(source, { intraOpNumThreads: threads });
  unsubscribe('tensorport:provider', collect);
  return { session, client: attempts.at(-1).client };
}

/** Counts the reads of any client's tensors, until the test ends. */
async function watchReads(client) {
  using tensor = await client.tensor({ dtype: 'uint8', shape: [], data: new Uint8Array(1) });
  const [later, blocking] = ['read', 'readSync'].map((name) =>
    vi.spyOn(Object.getPrototypeOf(tensor), name),
  );
  onTestFinished(() => void vi.restoreAllMocks());
  return () => ({ later: later.mock.calls.length, blocking: blocking.mock.calls.length });
}

async function collectUntil(isDone) {
  setFlagsFromString('--expose-gc');
  for (let round = 0; round < 50 && !(await isDone()); round++) {
    await setTimeout(5);
    runInNewContext('gc')();
  }
  expect(await isDone()).toBe(true);
}

test.each([
  ['data', (sum) => [sum.data, sum.data === sum.cpuData]],
  ['cpuData', (sum) => sum.cpuData],
  ['getData', async (sum) => [await sum.getData(), (await sum.getData(true)) === sum.data]],
  ['getData, overtaken', async (sum) => (await Promise.all([sum.getData(), sum.data]))[0]],
  ['its fields', (sum) => [sum.location, sum.type, sum.dims, sum.size]],
  ['its class', (sum, ort) => [sum instanceof ort.Tensor, sum.constructor === ort.Tensor]],
  ['reshape', (sum) => [sum.reshape([2, ROWS]).dims, sum.reshape([2, ROWS]).data === sum.data]],
  ['structuredClone', (sum) => withData(structuredClone(sum))],
  ['JSON', (sum) => JSON.stringify(sum)],
  ['a spread', (sum) => withData({ ...sum })],
  ['console.log', (sum) => inspect({ sum })],
  ['a proxy', (sum) => new Proxy(sum, {}).data],
  ['freezing', (sum) => Object.freeze(sum).data],
  ['dispose', async (sum) => [sum.dispose(), { ...sum }, await sum.getData().catch(String)]],
])('an output that has stayed on the device agrees in %s', (_, look) =>
  expectSame(async (ort) => look((await start(ort)).sum, ort)),
);

test.each([
  ['as it is', () => {}],
  ['after a write', (sum) => sum.data.fill(7, 3, 9)],
  ['after a write into a reshape', (sum) => sum.reshape([2 * ROWS]).data.fill(7)],
  ['with another array', (sum) => Object.assign(sum, { cpuData: new Float32Array(2 * ROWS) })],
])('an output is fed back %s', (_, change) =>
  expectSame(async (ort) => {
    const { session, sum } = await start(ort);
    change(sum);
    return [contentsOf(await session.run({ x: sum })), sum.data];
  }),
);

test('a copy of its own properties has the data of an output, and is a feed', async () => {
  const { session, sum } = await start(ours);
  const copy = { ...sum };
  expect([copy.data[1], (await session.run({ x: copy })).sum.data[1]]).toEqual([21, 41]);
});

test('an output is fed with the dims that were assigned to it', () => {
  const graph = new GraphBuilder();
  graph.node('Transpose', [graph.input('x', 'float32', ['rows', 'columns'])], ['y']);
  graph.output('y', 'float32', ['columns', 'rows']);
  return expectSame(async (ort) => {
    const session = await open(ort, graph.toModel());
    const { y } = await session.run(largeFeeds(ort));
    return contentsOf(await session.run({ x: Object.assign(y, { dims: [4, ROWS / 2] }) }));
  });
});

test('an output serves as a preallocated fetch', () =>
  expectSame(async (ort) => {
    const { session, sum } = await start(ort);
    await session.run(largeFeeds(ort), { negated: sum });
    return sum.data;
  }));

test('an output is fed to a session on another client', () =>
  expectSame(async (ort) => {
    const other = await open(ort, sampleModel(), { intraOpNumThreads: 1 });
    return contentsOf(await other.run({ x: (await start(ort)).sum }));
  }));

test('a disposed output is refused', () =>
  expectBothFail(
    async (ort) => {
      const { session, sum } = await start(ort);
      sum.dispose();
      await session.run({ x: sum });
    },
    'DISPOSED',
    'input "x"',
    'Error',
  ));

test('runs that wait keep the values that an output had when they were called', async () => {
  const { session, sum } = await start(ours);
  const runs = Array.from({ length: 600 }, () => session.run({ x: sum }, ['negated']));
  sum.data.fill(0);
  const firsts = (await Promise.all(runs)).map(({ negated }) => negated.data[0]);
  expect(new Set(firsts)).toEqual(new Set([-10]));
});

test('an output that is only fed back is never read, and forgotten ones are freed', async () => {
  const { session, client } = await openAlone(2);
  onTestFinished(() => session.release());
  const reads = await watchReads(client);
  const bytesInUse = () => client.devices[0].memoryStats().bytesInUse;
  let { sum } = await session.run(largeFeeds(ours));
  const before = bytesInUse();
  for (let step = 1; step < 50; step++) ({ sum } = await session.run({ x: sum }));
  expect(reads()).toEqual({ later: 0, blocking: 0 });
  await collectUntil(() => bytesInUse() <= before);
  expect([...sum.data.subarray(0, 2)]).toEqual([500, 1001]);
});

test('outputs that the app reads come without blocking, until it feeds one', async () => {
  const { session, client } = await openAlone(3);
  onTestFinished(() => session.release());
  const reads = await watchReads(client);
  const step = async (feeds = largeFeeds(ours)) => (await session.run(feeds, ['sum'])).sum;
  for (let count = 0; count < 5; count++) expect((await step()).data[0]).toBe(10);
  expect(reads()).toEqual({ later: 4, blocking: 1 });
  let x = await step();
  for (let count = 0; count < 5; count++) x = await step({ x });
  expect(reads()).toEqual({ later: 5, blocking: 1 });
});

test('a large output that the app ignores is copied once, and one that it reads always', async () => {
  const graph = new GraphBuilder();
  const x = graph.input('x', 'float32', [1]);
  for (const name of ['used', 'ignored']) {
    graph.node('Expand', [x, ints(1025, 1024)], [name]);
    graph.output(name, 'float32');
  }
  const { session, client } = await openAlone(6, graph.toModel());
  onTestFinished(() => session.release());
  const reads = await watchReads(client);
  const step = (value) => session.run({ x: new ours.Tensor(Float32Array.of(value), [1]) });
  for (const value of [1, 2, 3]) expect((await step(value)).used.data.at(-1)).toBe(value);
  expect(reads()).toEqual({ later: 4, blocking: 0 });
  for (const value of [4, 5]) expect((await step(value)).ignored.data.at(-1)).toBe(value);
  expect(reads()).toEqual({ later: 7, blocking: 1 });
});

test("an encoder's output and a growing cache reach a decoder with no copy", async () => {
  const [encoding, decoding] = [new GraphBuilder(), new GraphBuilder()];
  encoding.node('Unsqueeze', [encoding.input('x', 'float32', ['rows', 2]), ints(0)], ['row']);
  encoding.output('row', 'float32');
  const parts = ['past', 'row'].map((name) => decoding.input(name, 'float32', [name, ROWS, 2]));
  decoding.node('Concat', parts, ['present'], { axis: 0 });
  decoding.output('present', 'float32');
  const { session: encoder, client } = await openAlone(5, encoding.toModel());
  const { session: decoder } = await openAlone(5, decoding.toModel());
  onTestFinished(() => Promise.all([encoder.release(), decoder.release()]));
  const reads = await watchReads(client);
  const { row } = await encoder.run(largeFeeds(ours));
  const all = [row];
  while (all.length < 200) all.push((await decoder.run({ past: all.at(-1), row })).present);
  expect(reads()).toEqual({ later: 0, blocking: 0 });
  expect(client.devices[0].memoryStats().peakBytesInUse).toBeLessThan(1.5 * 200 * 8 * ROWS);
  expect(all[150].data.every((x, at) => x === at % (2 * ROWS))).toBe(true);
});

test('outputs outlast their session, and its client goes with the last of them', async () => {
  const { session, client } = await openAlone(4);
  const isOpen = () => client.buffer(1).then(Boolean, () => false);
  const outputs = await session.run(largeFeeds(ours));
  await session.release();
  const next = await (await open(ours)).run({ x: outputs.sum });
  expect([outputs.sum.data[1], next.sum.data[1], await isOpen()]).toEqual([21, 41, true]);
  delete outputs.negated;
  await collectUntil(async () => !(await isOpen()));
  expect(outputs.sum.data[2]).toBe(12);
});
