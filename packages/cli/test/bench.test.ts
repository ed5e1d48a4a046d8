import { expect, test } from 'vitest';
import type { Measurement } from '../src/measure.js';
import { echoModel, reportOf, sampleModel, scratch } from './command-line.js';

const file = scratch();
const model = file('model.onnx', sampleModel());
const BRIEFLY = ['--time', '0.05', '--warmup', '0'];

test('measures each installed backend, with made-up inputs where no file gives one', async () => {
  const ids = `ids=${file('ids.json', '[1, 2]')}`;
  const { json, failure } = await reportOf(
    'bench',
    model,
    '-i',
    ids,
    '-s',
    'batch=2',
    '--concurrency',
    '3',
    ...BRIEFLY,
  );
  expect(failure).toBeUndefined();
  expect(json).toMatchObject({ shapes: { x: [2, 2], ids: [2] }, concurrency: 3 });
  const { backends } = json as { backends: { backend: string; result: Measurement }[] };
  const onCpu = backends.filter(({ backend }) => ['cpu', 'pjrt', 'iree'].includes(backend));
  expect(onCpu).toHaveLength(3);
  for (const { result } of onCpu) {
    const { runs, latencyMs } = result;
    const ranked = [latencyMs.min, latencyMs.p50, latencyMs.p90, latencyMs.p99, latencyMs.max];
    expect(ranked).toEqual(ranked.toSorted((a, b) => a - b));
    expect(runs).toBeGreaterThanOrEqual(3);
  }
});

test('reports the others, and fails, if a backend that was asked for is missing', async () => {
  const echo = file('echo.onnx', echoModel('x', 1));
  const { lines, failure } = await reportOf(
    'bench',
    echo,
    '-b',
    'pjrt',
    '-b',
    'no-such-backend',
    ...BRIEFLY,
  );
  expect(lines).toContainEqual(expect.stringMatching(/^ {2}pjrt +\d/));
  expect(failure?.code).toBe('BACKEND_NOT_INSTALLED');
});

test.each([
  [[], /its size "batch" is not stated. State it, as in --shapes x=1x2/],
  [['-s', 'bach=1'], /names "bach", but .* "batch"/],
  [['-s', 'batch=1x2'], /one number/],
  [['-s', 'x=1,2'], /must look like/],
])('refuses the shapes %j', async (args, message) => {
  await expect(reportOf('bench', model, '-b', 'pjrt', ...args)).rejects.toThrow(message);
});
