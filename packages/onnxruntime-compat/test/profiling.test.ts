import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import peer from 'onnxruntime-node';
import { expect, onTestFinished, test } from 'vitest';
import ours from '../src/index.js';
import { open, sampleFeeds, sampleModel } from './peer.js';

function profiling() {
  const folder = mkdtempSync(join(tmpdir(), 'tensorport-profile-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const names = () => readdirSync(folder);
  const traces = () => names().map((name) => JSON.parse(readFileSync(join(folder, name), 'utf8')));
  return {
    names,
    traces,
    options: { enableProfiling: true, profileFilePrefix: join(folder, 'p') },
  };
}

const runsIn = (events) => events.filter(({ name }) => name === 'model_run').length;

test.each([
  ['the peer', peer],
  ['ours', ours],
])('on %s, the trace is there when endProfiling returns, and then stays', async (_, ort) => {
  const { names, traces, options } = profiling();
  const session = await open(ort, sampleModel(), options);
  await session.run(sampleFeeds(ort));
  await session.run(sampleFeeds(ort));
  session.endProfiling();
  expect(names()).toEqual([expect.stringMatching(/^p_\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d_\d+\.json$/)]);
  const [events] = traces();
  expect(runsIn(events)).toBe(2);
  expect(events.filter(({ cat, ph }) => cat === 'Node' && ph === 'X').length).toBeGreaterThan(3);
  await session.run(sampleFeeds(ort));
  session.endProfiling();
  expect(traces()).toEqual([events]);
});

test('release writes the trace, which holds its own session alone', async () => {
  const { traces, options } = profiling();
  const create = () => ours.InferenceSession.create(sampleModel(), options);
  const [once, thrice, unprofiled] = await Promise.all([create(), create(), open(ours)]);
  const runs = [once, thrice, unprofiled, thrice, thrice].map((x) => x.run(sampleFeeds(ours)));
  await Promise.all([...runs, once.release(), thrice.release()]);
  const negations = (events) => events.filter(({ name }) => name.endsWith('(Neg)')).length;
  const counts = traces().map((events) => [runsIn(events), negations(events)]);
  expect(counts.sort()).toEqual([
    [1, 1],
    [3, 3],
  ]);
});

test('a prefix in a missing folder is refused before any run', async () => {
  const { options } = profiling();
  const profileFilePrefix = join(options.profileFilePrefix, 'missing');
  await expect(open(ours, sampleModel(), { ...options, profileFilePrefix })).rejects.toMatchObject({
    code: 'NOT_FOUND',
  });
});
