import { readFileSync } from 'node:fs';
import { hostTensor } from '@tensorport/core';
import { GraphBuilder } from '@tensorport/onnx-builder';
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

test('--profile counts the operations of each named node, and writes them as a trace', async () => {
  const graph = new GraphBuilder();
  const weights = hostTensor('float32', [24, 40], new Float32Array(24 * 40).fill(0.5));
  graph.node('MatMul', [graph.input('x', 'float32', [3, 24]), weights], ['hidden']);
  graph.node('Softmax', ['hidden'], ['y']);
  graph.output('y', 'float32', [3, 40]);
  const [path, trace] = [file('layer.onnx', graph.toModel()), file('layer.json')];
  const { json, lines } = await reportOf('bench', path, '--trace', trace, ...BRIEFLY);

  const { kinds } = json.backends[0].result.profile;
  expect(kinds.reduce((sum, { share }) => sum + share, 0)).toBeCloseTo(1);
  const dense = kinds.find(({ kind }) => kind === 'dense');
  expect(dense).toMatchObject({ steps: 1, node: 'node "hidden_node" (MatMul)' });
  expect(dense.gigaflops * dense.ms * 1e6).toBeCloseTo(2 * 3 * 24 * 40);
  expect(lines).toContainEqual(expect.stringMatching(/^ {2}softmax +1 .*%.*"y_node" \(Softmax\)$/));

  const events = JSON.parse(readFileSync(trace, 'utf8'));
  const run = events.find(({ name }) => name === 'model_run');
  const step = events.find(({ args }) => args.op_name === 'dense');
  expect(step).toMatchObject({ ph: 'X', name: dense.node, args: { operations: 2 * 3 * 24 * 40 } });
  expect(step.ts).toBeGreaterThanOrEqual(run.ts);
  expect(step.ts + step.dur).toBeLessThanOrEqual(run.ts + run.dur);
});

test('--profile says so where a backend has no steps, or the trace cannot be written', async () => {
  const profile = ['bench', model, '-s', 'batch=2', '--trace', file('no/trace.json'), ...BRIEFLY];
  const { lines } = await reportOf(...profile, '-b', 'pjrt');
  expect(lines).toContain('pjrt has no steps to profile.');
  await expect(reportOf(...profile)).rejects.toMatchObject({ code: 'NOT_FOUND' });
});
