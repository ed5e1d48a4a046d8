import { execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { createClient } from '@tensorport/core';
import pjrt from '@tensorport/pjrt';
import { buildRendezvousPlugin } from '@tensorport/rendezvous-plugin';
import { afterAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { openRedisStore } from '../src/redis-store.js';

const { path: plugin, remove } = await buildRendezvousPlugin();
afterAll(remove);

const isMissing = spawnSync('redis-server', ['--version']).error !== undefined;
beforeEach(({ skip }) => skip(isMissing, 'redis-server is not installed'));

async function findFreePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

async function startRedis() {
  const port = await findFreePort();
  const flags = ['--bind', '127.0.0.1', '--port', `${port}`, '--save', ''];
  const server = spawn('redis-server', flags, { cwd: tmpdir() });
  const stop = () => void server.kill('SIGKILL');
  onTestFinished(stop);
  for await (const line of createInterface(server.stdout)) {
    if (line.includes('Ready to accept')) return { url: `redis://127.0.0.1:${port}`, stop };
  }
  throw new Error('redis-server ended before it was ready.');
}

function runNode(url: string, node: number, options: object) {
  return promisify(execFile)(process.execPath, [
    join(import.meta.dirname, '../dist/main.js'),
    ...['--redis', url, '--job', 'test', '--node', `${node}`, '--nodes', '2'],
    ...['--plugin', plugin, '--options', JSON.stringify(options)],
  ]);
}

test("two processes each get the other's value", async () => {
  const { url } = await startRedis();
  const outputs = await Promise.all(
    ['a\0é', 'b'].map((greeting, node) => runNode(url, node, { greeting })),
  );
  expect(outputs.map(({ stdout }) => stdout.split('\n')[0])).toEqual([
    'cpu none|a\0é|b|a\0é',
    'cpu none|a\0é|b|b',
  ]);
});

test('a process whose peer never starts fails', async () => {
  const { url } = await startRedis();
  await expect(runNode(url, 0, { timeout_ms: 100 })).rejects.toMatchObject({
    code: 1,
    stderr: expect.stringContaining('within 100 ms'),
  });
});

test("a lost connection fails creation, with Redis's error as the cause", async () => {
  const { url, stop } = await startRedis();
  const store = await openRedisStore(url, 'test');
  onTestFinished(() => store[Symbol.dispose]());
  const get = vi.spyOn(store, 'get');
  const creation = createClient(pjrt, {
    plugin,
    store,
    createOptions: { node_id: 0, num_nodes: 2 },
  });
  await expect.poll(() => get.mock.calls.length, { timeout: 10_000 }).toBe(2);
  stop();
  await expect(creation).rejects.toMatchObject({
    code: 'DEVICE_ERROR',
    cause: { message: expect.stringMatching(/closed|ECONNRESET|EPIPE/) },
  });
});
