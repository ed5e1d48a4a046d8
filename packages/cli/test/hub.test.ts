import { useHome, useHub } from '@tensorport/mock-hub';
import { expect, test } from 'vitest';
import { echoModel, endOf, reportOf, scratch, start } from './command-line.js';

const file = scratch();

test('a model may be a name on the hub, which is then cached', async () => {
  useHome();
  const hub = await useHub({ 'onnx/model.onnx': echoModel('x', 2) });
  const input = file('x.json', '{"x": [3, 4]}');
  const { stdout, stderr } = await endOf(start('run', 'acme/tiny', '-i', input, '--json'));
  expect([JSON.parse(stdout).y.data, stderr]).toEqual([[3, 4], '']);
  expect((await reportOf('inspect', 'acme/tiny')).lines[0]).toMatch(/an ONNX model/);

  hub.stop();
  const { lines } = await reportOf('compile', 'acme/tiny:onnx/model.onnx', '-o', file('m.tpm'));
  expect(lines[0]).toMatch(/^Wrote /);
  expect(await endOf(start('chat', 'acme/other'))).toMatchObject({ code: 3, stdout: '' });
});
