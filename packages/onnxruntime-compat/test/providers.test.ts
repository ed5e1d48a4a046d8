import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import cpu from '@tensorport/cpu';
import { expect, onTestFinished, test, vi } from 'vitest';
import ours from '../src/index.js';
import { expectSame, open, sampleFeeds, sampleModel } from './peer.js';

const create = (options) => ours.InferenceSession.create(sampleModel(), options);
const isOpen = (client) => client.buffer(1).then(Boolean, () => false);

/** The providers that are tried, from now until the test ends. */
function listen() {
  const attempts = [];
  const collect = (message) => attempts.push(message);
  subscribe('tensorport:provider', collect);
  onTestFinished(() => void unsubscribe('tensorport:provider', collect));
  return attempts;
}

function hideGpus() {
  vi.stubEnv('CUDA_VISIBLE_DEVICES', '');
  onTestFinished(() => void vi.unstubAllEnvs());
}

test.each([
  [undefined, 'cpu'],
  [[{ name: 'cpu', useArena: false }, 'iree'], 'cpu'],
  [['iree', 'cpu'], 'iree'],
  [['webgpu'], 'cpu'],
  [[{ name: 'webgpu', preferredLayout: 'NHWC' }, 'iree'], 'iree'],
])('the providers %j run on %s', async (executionProviders, backend) => {
  const attempts = listen();
  const session = await open(ours, sampleModel(), { executionProviders });
  expect([...(await session.run(sampleFeeds(ours))).sum.data]).toEqual([11, 22, 13, 24]);
  expect(attempts.map(({ client }) => client.backend)).toEqual([backend]);
});

test('providers that are unusable are passed over in order', async () => {
  hideGpus();
  const attempts = listen();
  const executionProviders = [{ name: 'tensorrt', deviceId: 1 }, 'cuda', 'cpu'];
  await open(ours, sampleModel(), { executionProviders });
  expect(attempts.map(({ name, error }) => [name, error instanceof Error])).toEqual([
    ['tensorrt', true],
    ['cuda', true],
    ['cpu', false],
  ]);
});

test('with no usable provider, the error has the reason for each', async () => {
  hideGpus();
  await expect(create({ executionProviders: ['cuda', 'tensorrt'] })).rejects.toThrow(
    /none of the execution providers is usable.\n {2}cuda: .*\n {2}tensorrt: /s,
  );
});

test('an unknown provider is dropped with a warning, and is an error alone', () =>
  expectSame(async (ort) => {
    using warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
    await open(ort, sampleModel(), { executionProviders: ['dml', 'cpu'] });
    const failure = await open(ort, sampleModel(), { executionProviders: ['dml'] }).catch(String);
    return [[...warn.mock.calls], failure];
  }));

test('a deviceId that is no index is an error, and no reason to fall back', async () => {
  const executionProviders = [{ name: 'tensorrt', deviceId: -1 }, 'cpu'];
  await expect(create({ executionProviders })).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
});

test('cuda shows XLA the GPU of its deviceId alone', async () => {
  const { default: pjrt } = await import('@tensorport/pjrt');
  using connect = vi.spyOn(pjrt, 'connect').mockRejectedValue(new Error('no GPU'));
  await open(ours, sampleModel(), { executionProviders: [{ name: 'cuda', deviceId: 1 }, 'cpu'] });
  expect(connect.mock.calls).toMatchObject([[{ createOptions: { visible_devices: [1] } }]]);
});

test('what is listed after cpu is never looked at', async () => {
  using warn = vi.spyOn(console, 'warn');
  await open(ours, sampleModel(), { executionProviders: ['cpu', 'wasm'] });
  expect(warn).not.toHaveBeenCalled();
});

test.each([
  [{ intraOpNumThreads: 0 }, undefined],
  [{ intraOpNumThreads: 1, interOpNumThreads: 3 }, 1],
  [{ intraOpNumThreads: 1, interOpNumThreads: 3, executionMode: 'parallel' }, 3],
])('%j asks for %s threads', async (options, threads) => {
  using connect = vi.spyOn(cpu, 'connect');
  await open(ours, sampleModel(), options);
  expect(connect.mock.calls).toEqual([[{ threads }]]);
});

test('sessions with equal settings share a client, which goes with the last', async () => {
  const attempts = listen();
  const [first, second] = await Promise.all([create(), create({ executionProviders: ['cpu'] })]);
  await open(ours, sampleModel(), { intraOpNumThreads: 1 });
  const [shared, same, other] = attempts.map(({ client }) => client);
  expect([same === shared, other === shared]).toEqual([true, false]);

  await first.release();
  expect(await isOpen(shared)).toBe(true);
  await second.release();
  expect([await isOpen(shared), await isOpen(other)]).toEqual([false, true]);
});

test('a model that fails to load leaves no client', async () => {
  const attempts = listen();
  await expect(ours.InferenceSession.create(new Uint8Array(9))).rejects.toThrow('BAD_FILE');
  expect(await isOpen(attempts[0].client)).toBe(false);
});
