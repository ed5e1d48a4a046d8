// Two replicas behind a real nginx, with the configuration that the docs give.

import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sampleModel, scratch, start } from './command-line.js';

const CALLERS = 16;
const PATIENCE = { timeout: 60_000, interval: 100 };
const CONFIGURATION = new URL('../../server/deploy/nginx.conf', import.meta.url);
// Debian puts it where only root looks.
const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };

const file = scratch();
const model = file('sample.onnx', sampleModel());

async function stop(child) {
  if (child.exitCode === null && child.signalCode === null) {
    child.kill('SIGTERM');
    await once(child, 'exit');
  }
  return child.exitCode;
}

async function replica(port = 0) {
  const child = start('serve', model, '--port', `${port}`, '--threads', '1');
  onTestFinished(() => stop(child));
  for await (const line of createInterface(child.stdout)) {
    const [, url, taken] = /Listening on (\S+:(\d+))/.exec(line) ?? [];
    if (url) return { child, url, port: Number(taken) };
  }
  throw new Error(`The replica ended: ${child.stderr.read()}`);
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

async function balancer(replicas) {
  const ports = [await freePort(), ...replicas.map(({ port }) => port)];
  const text = readFileSync(CONFIGURATION, 'utf8').replace(
    /:800([012])\b/g,
    (_, at) => `:${ports[at]}`,
  );
  // Under root, its workers run as another user.
  chmodSync(file('.'), 0o755);
  const child = spawn('nginx', ['-p', file('.'), '-e', 'stderr', '-c', file('nginx.conf', text)], {
    env,
  });
  onTestFinished(() => stop(child));
  let log = '';
  child.stderr.on('data', (chunk) => {
    log += chunk;
  });
  const url = `http://127.0.0.1:${ports[0]}`;
  const status = () =>
    fetch(`${url}/ready`).then(
      (response) => response.status,
      () => log,
    );
  await expect.poll(status, PATIENCE).toBe(200);
  return url;
}

/** Every eighth body is larger than nginx keeps in memory. */
async function call(url, serial) {
  const ids = Array.from({ length: serial % 8 === 0 ? 2000 : 2 }, (_, at) => serial + at);
  const inputs = [
    { name: 'x', datatype: 'FP32', shape: [ids.length, 2], data: ids.map((id) => [id, 1]) },
    { name: 'ids', datatype: 'INT64', shape: [ids.length], data: ids },
  ];
  const response = await fetch(`${url}/v2/models/sample.onnx/infer`, {
    method: 'POST',
    body: JSON.stringify({ inputs }),
  });
  expect(response.status).toBe(200);
  const { outputs } = await response.json();
  expect(outputs.map(({ data }) => `${data}`)).toEqual([
    `${ids.map((id) => [2 * id, 3])}`,
    `${ids.map((id) => id + 1)}`,
  ]);
}

async function answeredBy({ url }) {
  const metrics = await (await fetch(`${url}/metrics`)).text();
  return Number(/_count\{.*model="sample.onnx",status="200"\} (\d+)/.exec(metrics)?.[1] ?? 0);
}

test('no request is lost while each replica restarts under load', { timeout: 300_000 }, async ({
  skip,
}) => {
  skip(spawnSync('nginx', ['-v'], { env }).status !== 0, 'nginx is not installed');
  const replicas = await Promise.all([replica(), replica()]);
  const url = await balancer(replicas);

  const failures = [];
  let serial = 0;
  let isOver = false;
  const callers = Array.from({ length: CALLERS }, async () => {
    while (!isOver && failures.length === 0)
      await call(url, serial++).catch((error) => failures.push(error));
  });
  const isBusy = (one) =>
    vi.waitUntil(async () => failures.length > 0 || (await answeredBy(one)) > 50, PATIENCE);
  try {
    for (const old of replicas) {
      await isBusy(old);
      expect(await stop(old.child)).toBe(0);
      await isBusy(await replica(old.port));
    }
  } finally {
    isOver = true;
    await Promise.all(callers);
  }
  expect(failures).toEqual([]);
});
