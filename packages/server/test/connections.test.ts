import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { open, rawEmbedding, startHeld } from './held-embedder.js';

const PATIENT = { timeout: 30_000 };
const EMPTY_QUEUE = 'tensorport_queue_size{model="held"} 0';

test('a full queue refuses at once, and takes requests again later', async () => {
  const { post, calls, release, metrics } = await startHeld({ queueLimit: 2 });
  const accepted = [post({ input: 'wait' }), post({ input: 'wait' })];
  await expect.poll(() => calls.length, PATIENT).toBe(2);
  const refused = await post({ input: 'a' });
  expect([refused.status, refused.headers.get('retry-after')]).toEqual([429, '1']);
  expect(await metrics()).toContain('tensorport_queue_size{model="held"} 2');
  release();
  expect((await Promise.all(accepted)).map(({ status }) => status)).toEqual([200, 200]);
  expect((await post({ input: 'a' })).status).toBe(200);
});

test('large bodies share a budget from their headers on, which keeps out no small one', async () => {
  const { server, post } = await startHeld({ bodyLimit: 256 << 20 });
  const socket = await open(server);
  socket.write(rawEmbedding('a').replace(/Length: \d+/, `Length: ${256 << 20}`));
  const statusOfLarge = async () => (await post({ input: 'a'.repeat(100_000) })).status;
  await expect.poll(statusOfLarge, PATIENT).toBe(429);
  expect((await post({ input: 'a' })).status).toBe(200);
  socket.destroy();
  await expect.poll(statusOfLarge, PATIENT).toBe(200);
});

test.each(['destroy', 'end', 'resetAndDestroy'])(
  '%s stops all pipelined requests',
  async (hangUp) => {
    const { server, calls, metrics } = await startHeld();
    const socket = await open(server);
    socket.write(rawEmbedding('wait').repeat(20));
    await expect.poll(() => calls.length, PATIENT).toBe(20);
    expect(calls.some(({ signal }) => signal.aborted)).toBe(false);
    socket[hangUp]();
    await expect.poll(() => calls.every(({ signal }) => signal.aborted), PATIENT).toBe(true);
    expect(await metrics()).toContain(EMPTY_QUEUE);
    expect(await metrics()).toContain('model="held",status="499"} 20');
  },
);

test('slow headers and bodies time out, but a slow model does not', async () => {
  const { server, post, release } = await startHeld({ requestTimeout: 0.5 });
  const slow = post({ input: 'wait' });
  const request = rawEmbedding('a'.repeat(10_000));
  const ends = [0, 10, 200].map(async (start) => {
    const socket = (await open(server)).resume();
    socket.write(request.slice(0, start));
    const drip = setInterval(() => start && socket.write('a'), 100);
    await new Promise((resolve) => socket.on('close', resolve));
    clearInterval(drip);
  });
  await Promise.all(ends);
  release();
  expect((await slow).status).toBe(200);
});

test('a reader that stalls is dropped', async () => {
  const { server, calls, metrics } = await startHeld({ requestTimeout: 0.5 }, { dimensions: 8192 });
  (await open(server)).write(rawEmbedding(Array(2000).fill('a')));
  await expect.poll(() => calls[0]?.signal.aborted, PATIENT).toBe(true);
  expect(await metrics()).toContain(EMPTY_QUEUE);
});

test('closing finishes what was accepted, and closes idle connections', async () => {
  const { server, calls, release } = await startHeld({ requestTimeout: 600 });
  const [busy, silent, idle] = await Promise.all([open(server), open(server), open(server)]);
  idle.write(rawEmbedding('a'));
  await once(idle, 'data');
  busy.write(rawEmbedding('wait').repeat(3));
  await expect.poll(() => calls.length, PATIENT).toBe(4);
  const closing = server.close();
  await Promise.all([silent, idle].map((socket) => once(socket.resume(), 'close')));
  release();
  expect((await text(busy)).match(/HTTP\/1.1 200/g)).toHaveLength(3);
  await closing;
});

test('closing does not cut a response that is being read', async () => {
  const { server, post } = await startHeld({}, { dimensions: 8192 });
  const response = await post({ input: Array(300).fill('a'), encoding_format: 'base64' });
  const closing = server.close();
  await delay(400);
  expect((await response.json()).data).toHaveLength(300);
  await closing;
});

test('during the delay of a shutdown it is not ready, and still answers', async () => {
  const { server, post } = await startHeld({ shutdownDelay: 2 });
  void server.close();
  const responses = await Promise.all([
    fetch(`${server.url}/ready`),
    fetch(`${server.url}/health`),
    post({ input: 'a' }),
  ]);
  expect(responses.map(({ status }) => status)).toEqual([503, 200, 200]);
});
