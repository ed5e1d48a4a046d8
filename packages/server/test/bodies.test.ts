import { gzipSync } from 'node:zlib';
import { TensorportError } from '@tensorport/core';
import { expect, test } from 'vitest';
import { startHeld } from './held-embedder.js';

const withInput = (json) => `{"model":"held","input":${json}}`;

test('a body that is not JSON in UTF-8 never reaches the model', async () => {
  const { post, calls } = await startHeld();
  const body = withInput('"café"');
  const cases = [
    [400, Buffer.from(body, 'latin1')],
    [415, Buffer.from(body, 'latin1'), { 'content-type': 'application/json; charset=latin1' }],
    [415, Buffer.from(body, 'utf16le'), { 'content-type': 'application/json;charset="UTF-16"' }],
    [415, gzipSync(body), { 'content-encoding': 'gzip' }],
    [415, body, { 'content-type': 'text/plain' }],
    ...[
      '',
      '{',
      'null',
      '[]',
      '{}',
      '{"model":"held"}',
      '{"__proto__":{"model":"held","input":"a"}}',
    ].map((json) => [400, json]),
    ...['"\\ud800"', '""', '[]', '[[]]', '[1,"a"]', '[-1]', '[1.5]', '1', '{}', '[null]'].map(
      (json) => [400, withInput(json)],
    ),
    [400, withInput(`${'['.repeat(50_000)}${']'.repeat(50_000)}`)],
    [413, withInput(`[${'[],'.repeat(100_000)}[]]`)],
  ];
  for (const [status, bytes, headers] of cases) {
    const response = await post(bytes, headers);
    expect(response.status, String(bytes).slice(0, 50)).toBe(status);
    expect(Object.keys((await response.json()).error)).toEqual([
      'message',
      'type',
      'param',
      'code',
    ]);
  }
  expect(calls).toEqual([]);
  const text = `café "${'[:'.repeat(100_000)}\\`;
  await post(`\uFEFF${withInput(JSON.stringify(text))}`, {
    'content-type': 'application/json; charset="UTF-8"',
  });
  expect(calls[0].texts).toEqual([text]);
});

test('a client that is still sending reads why its body is too long', async () => {
  const { post } = await startHeld({ bodyLimit: 1000, inputLimit: 2 });
  const response = await post({ input: 'a'.repeat(16 << 20) });
  expect(response.status).toBe(413);
  expect((await response.json()).error.message).toBe('The body has more than 1000 bytes.');
  expect((await post({ input: ['a', 'b', 'c'] })).status).toBe(400);
  expect((await post({ input: [1, 2, 3] })).status).toBe(200);
});

test('a large answer, which is sent in parts, is whole', async () => {
  const { post } = await startHeld({}, { dimensions: 1000 });
  const input = Array.from({ length: 200 }, (_, index) => 'a'.repeat(index + 1));
  const { data, usage } = await (await post({ input })).json();
  expect(data).toEqual(
    input.map(({ length }, index) => ({
      object: 'embedding',
      index,
      embedding: Array(1000).fill(length),
    })),
  );
  expect(usage.total_tokens).toBe(200);
});

test.each([
  [500, new Error('/srv/private/held is gone')],
  [500, new TensorportError('BAD_FILE', '/srv/private/held changed.')],
  [400, new TensorportError('UNSUPPORTED', '/srv/private/held/model.onnx cannot.')],
])('an error of status %i holds no path', async (status, failure) => {
  const logged = [];
  const { post } = await startHeld({ onError: (error) => logged.push(error) }, { failure });
  const response = await post({ input: 'a' });
  expect(response.status).toBe(status);
  expect(await response.text()).not.toContain('private');
  expect(logged).toEqual(status === 500 ? [failure] : []);
});

test('no text of a request becomes a label', async () => {
  const { server, post, metrics } = await startHeld();
  await post({ input: ['a', 'b'] });
  expect((await post({ input: 'a', model: 'unheard' })).status).toBe(404);
  for (const path of ['unheard', 'v1/models/unheard']) {
    expect((await fetch(`${server.url}/${path}`)).status).toBe(404);
  }
  const text = await metrics();
  expect(text).not.toContain('unheard');
  expect(text).toContain('tensorport_tokens_total{model="held",kind="prompt"} 2');
  expect(text).toContain('seconds_count{route="/v1/embeddings",model="held",status="200"} 1');
});
