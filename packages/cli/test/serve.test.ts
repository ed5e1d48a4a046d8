import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { echoModel, endOf, scratch, start } from './command-line.js';

const file = scratch();
const model = file('echo.onnx', echoModel());

async function serving(...args: string[]) {
  const child = start('serve', model, '--port', '0', ...args);
  onTestFinished(() => void child.kill('SIGKILL'));
  const [line] = await once(createInterface({ input: child.stdout }), 'line');
  return { child, line, url: /http:\/\/127\.0\.0\.1:\d+/.exec(line)?.[0] };
}

test.each(['SIGTERM', 'SIGINT'])(
  '%s lets a request finish, and it exits with 0',
  async (signal) => {
    const { child, url } = await serving('--shutdown-delay', '1');
    const body = JSON.stringify({
      inputs: [{ name: 'x', datatype: 'FP32', shape: [1], data: [7] }],
    });
    const socket = connect(Number(new URL(url).port), '127.0.0.1');
    socket.write(
      `POST /v2/models/echo/infer HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${body.length}\r\n\r\n`,
    );
    child.kill(signal);
    await expect
      .poll(async () => (await fetch(`${url}/ready`)).status, { timeout: 30_000 })
      .toBe(503);
    await expect
      .poll(() => fetch(`${url}/health`).catch(() => 'closed'), { timeout: 30_000 })
      .toBe('closed');
    socket.write(body);
    const [response, end] = await Promise.all([text(socket), once(child, 'exit')]);
    expect(response).toMatch(/^HTTP\/1.1 200.*"data":\[7\]/s);
    expect(end).toEqual([0, null]);
  },
);

test('it takes a key, names a file by its base name, and ends at a second signal', async () => {
  const { child, line, url } = await serving(
    '--json',
    '--api-key',
    'key',
    '--shutdown-delay',
    '600',
  );
  expect(JSON.parse(line)).toEqual({ url, models: [{ name: 'echo.onnx', task: 'tensors' }] });
  expect((await fetch(`${url}/v1/models`)).status).toBe(401);
  const found = await fetch(`${url}/v1/models/echo`, { headers: { authorization: 'Bearer key' } });
  expect((await found.json()).id).toBe('echo.onnx');
  child.kill('SIGTERM');
  await expect
    .poll(async () => (await fetch(`${url}/ready`)).status, { timeout: 30_000 })
    .toBe(503);
  child.kill('SIGTERM');
  expect(await once(child, 'exit')).toEqual([null, 'SIGTERM']);
});

test('two models of one name are an error', async () => {
  mkdirSync(file('other'));
  const { code, stderr } = await endOf(
    start('serve', model, file('other/echo.onnx', echoModel()), '--port', '0'),
  );
  expect([code, stderr]).toEqual([
    2,
    expect.stringContaining('two models have the name "echo.onnx"'),
  ]);
});
