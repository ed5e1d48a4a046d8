import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { fetchModelFolder, HubError } from '@tensorport/hub';
import { InferenceSession, Tensor } from 'onnxruntime-node';
import { afterAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { loadEmbedder } from '../src/embedder.js';
import { createEmbeddingServer, shutDown } from '../src/server.js';

const QUEUE_LIMIT = 4;
const LONGEST_TEXT = 'word '.repeat(510);

const embedder = await loadEmbedder(QUEUE_LIMIT).catch((error) => {
  if (error instanceof HubError) return error;
  throw error;
});
beforeEach(({ skip }) => skip(embedder instanceof HubError, embedder.message));
afterAll(() => embedder[Symbol.asyncDispose]?.());

async function listen(embed = embedder.embed) {
  const server = createEmbeddingServer(embed).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => shutDown(server, 0));
  return { server, url: `http://127.0.0.1:${server.address().port}/embed` };
}

const post = (url, body) => fetch(url, { method: 'POST', body });

/** Takes this many places in the model's queue, until the promise resolves. */
function occupy(count) {
  const { signal } = new AbortController();
  return Promise.all(Array.from({ length: count }, () => embedder.embed(LONGEST_TEXT, signal)));
}

/** A request that the server has begun to handle, and whose body is still to come. */
async function openRequest(url) {
  const client = request(url, { method: 'POST', headers: { expect: '100-continue' } });
  await once(client, 'continue');
  return client;
}

async function referenceEmbedding(ids) {
  const folder = await fetchModelFolder('Xenova/all-MiniLM-L6-v2', ['onnx/model.onnx']);
  const session = await InferenceSession.create(join(folder, 'onnx/model.onnx'));
  const row = (values) => new Tensor('int64', values.map(BigInt), [1, values.length]);
  const { last_hidden_state } = await session.run({
    input_ids: row(ids),
    attention_mask: row(ids.map(() => 1)),
    token_type_ids: row(ids.map(() => 0)),
  });
  await session.release();
  const sums = new Array(384).fill(0);
  for (const [index, value] of last_hidden_state.data.entries()) sums[index % 384] += value;
  return sums.map((sum) => sum / Math.hypot(...sums));
}

test('an embedding is the one that onnxruntime-node computes', async () => {
  const { url } = await listen();
  const { embedding } = await (await post(url, 'Hello world')).json();
  const expected = await referenceEmbedding([101, 7592, 2088, 102]);
  expect(embedding).toEqual(expected.map((value) => expect.closeTo(value, 4)));
});

test('a run is aborted when its client goes away, and the next request is served', async () => {
  let ahead = Promise.resolve();
  const outcomes = [];
  const { url } = await listen((text, signal) => {
    if (outcomes.length > 0) return embedder.embed(text, signal);
    ahead = occupy(QUEUE_LIMIT - 1);
    const run = embedder.embed(text, signal);
    outcomes.push(run.catch((error) => error));
    client.destroy();
    return run;
  });
  const client = await openRequest(url);
  await once(client.end(LONGEST_TEXT), 'error');

  expect(await outcomes[0]).toMatchObject({ name: 'AbortError' });
  await ahead;
  expect((await post(url, 'Hello again')).status).toBe(200);
});

test('a full queue is a 503, until it has room again', async () => {
  let ahead = null;
  const { url } = await listen((text, signal) => {
    ahead ??= occupy(QUEUE_LIMIT);
    return embedder.embed(text, signal);
  });
  const refusal = await post(url, 'Hello');
  expect([refusal.status, refusal.headers.get('retry-after')]).toEqual([503, '1']);
  await ahead;
  expect((await post(url, 'Hello')).status).toBe(200);
});

test.each([
  ['an empty body', '', ' \n', 400, /empty/],
  ['too many tokens', '', `${LONGEST_TEXT}word`, 413, /513 tokens/],
  ['another path', '/more', 'Hello', 404, /POST a text/],
])('%s is refused with the reason', async (_, suffix, body, status, reason) => {
  const { url } = await listen();
  const response = await post(url + suffix, body);
  expect(response.status).toBe(status);
  expect((await response.json()).error).toMatch(reason);
});

test('a long body is refused before it ends', async () => {
  const client = await openRequest((await listen()).url);
  client.write('a'.repeat(8193));
  const [response] = await once(client, 'response');
  expect([response.statusCode, response.headers.connection]).toEqual([413, 'close']);
  expect((await json(response)).error).toMatch(/8192 bytes/);
});

test('a shutdown cuts a request that outlasts the grace', async () => {
  const { server, url } = await listen();
  const failure = once(await openRequest(url), 'error');
  await shutDown(server, 0);
  expect(await failure).toMatchObject([{ code: 'ECONNRESET' }]);
});

test('on SIGTERM the command answers its open request, then exits with 0', async () => {
  const main = join(import.meta.dirname, '../dist/main.js');
  const child = spawn(process.execPath, [main, '--port', '0'], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const exit = once(child, 'exit');
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();

  const [url] = /http:\S+/.exec((await lines.next()).value);
  const client = await openRequest(url);
  child.kill('SIGTERM');
  expect((await lines.next()).value).toMatch(/^Finishing/);

  const [response] = await once(client.end('Hello'), 'response');
  expect(response.headers.connection).toBe('close');
  expect((await json(response)).embedding).toHaveLength(384);
  expect(await exit).toEqual([0, null]);
});
