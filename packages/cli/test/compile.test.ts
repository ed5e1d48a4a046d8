import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { reportOf, sampleModel, scratch } from './command-line.js';

const file = scratch();
const model = file('model.onnx', sampleModel());

test('by default it needs no shapes, and the file takes any', async () => {
  const saved = file('any.tpm');
  const { json } = await reportOf('compile', model, '-o', saved);
  expect(json).toMatchObject({ backend: 'cpu', shapes: [] });
  const { lines } = await reportOf('inspect', saved);
  expect(lines[0]).toContain('with no machine code');
  const input = file('any.json', '{"x": [[1, 2], [3, 4]], "ids": [5, 6]}');
  expect((await reportOf('run', saved, '-i', input, '--json')).json).toContain('[[2,6],[6,12]]');
});

test('saves a model that inspect describes, and that runs smaller shapes', async () => {
  const saved = file('model.tpm');
  await reportOf('compile', model, '-b', 'pjrt', '-s', 'batch=3', '-o', saved);
  expect((await reportOf('inspect', saved)).json).toMatchObject({
    kind: 'saved-model',
    backend: 'pjrt',
    runtime: expect.stringContaining('PJRT'),
    shapes: [{ x: [3, 2], ids: [3] }],
    exact: false,
  });
  const input = file('in.json', '{"x": [[1, 2], [3, 4]], "ids": [5, 6]}');
  expect((await reportOf('run', saved, '-i', input, '--json')).json).toMatch(
    /\[\[2,6\],\[6,12\]\].*\[6,7\]/,
  );
  expect((await reportOf('run', saved, '-i', input, '--threads', '1')).failure).toBeUndefined();
  await expect(reportOf('run', saved, '-i', input, '-b', 'cpu')).rejects.toThrow(
    /INCOMPATIBLE_ARTIFACT: .*for the backend pjrt/,
  );
  const renamed = file('upload', readFileSync(saved));
  for (const command of [['run'], ['bench', '-b', 'pjrt', '--time', '0.01', '--warmup', '0.01']]) {
    const args = [...command, renamed, '-i', input];
    await expect(reportOf(...args)).rejects.toThrow(/BAD_FILE: .*machine code.*--allow-saved/);
    expect((await reportOf(...args, '--allow-saved')).failure).toBeUndefined();
  }
  const cut = file('cut.tpm', readFileSync(saved).subarray(0, -1));
  await expect(reportOf('inspect', cut)).rejects.toThrow(/BAD_FILE: .*cut short/);
});

test('compiles for another processor, and inspects what cannot run here', async () => {
  const triple = process.arch === 'arm64' ? 'x86_64-linux-gnu' : 'aarch64-linux-gnu';
  const saved = file('foreign.tpm');
  const options = ['-b', 'iree', '--exact', '-s', 'x=1x2,ids=1', '--target', `triple=${triple}`];
  await reportOf('compile', model, ...options, '-o', saved);
  expect((await reportOf('inspect', saved)).json).toMatchObject({
    backend: 'iree',
    exact: true,
    programs: 1,
  });
  const input = file('one.json', '{"x": [[1, 2]], "ids": [5]}');
  await expect(reportOf('run', saved, '-i', input)).rejects.toThrow(/INCOMPATIBLE_ARTIFACT/);
});

test.each([
  ['the model itself', model],
  ['a folder', file('.')],
])('does not write over %s', async (what, path) => {
  await expect(reportOf('compile', model, '-s', 'batch=1', '-o', path)).rejects.toThrow(
    `is ${what}`,
  );
});

test.each(['cpu', 'pjrt'])(
  'on %s it writes nothing for shapes that do not suit the model',
  async (backend) => {
    const path = file('wrong.tpm');
    await expect(
      reportOf('compile', model, '-b', backend, '-s', 'x=1x3,ids=1', '-o', path),
    ).rejects.toThrow(/INVALID_ARGUMENT: .*"x"/);
    expect(existsSync(path)).toBe(false);
  },
);
