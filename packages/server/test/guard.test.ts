import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { Guard } from '../src/http/guard.js';
import { createServer } from '../src/server.js';
import { settle } from '../src/settings.js';
import { open, startHeld } from './held-embedder.js';

async function statusOf(server, path, headers) {
  const socket = await open(server);
  const all = Object.entries({ Host: 'localhost', Connection: 'close', ...headers });
  socket.write(
    `GET ${path} HTTP/1.1\r\n${all.map((pair) => `${pair.join(': ')}\r\n`).join('')}\r\n`,
  );
  return Number((await text(socket)).split(' ')[1]);
}

test('a foreign Host or Origin is refused on every route', async () => {
  const { server } = await startHeld();
  const foreign = [
    ...['app.example', 'localhost.app.example', '127.0.0.1.app.example', '192.0.2.1'].map(
      (Host) => ({ Host }),
    ),
    ...['null', '', 'https://app.example', 'http://localhost:1'].map((Origin) => ({ Origin })),
    { 'Sec-Fetch-Site': 'cross-site' },
  ];
  for (const path of ['/health', '/ready', '/metrics', '/v1/models', '/v2', '/nothing', '/%zz']) {
    for (const headers of foreign) expect(await statusOf(server, path, headers), path).toBe(403);
  }
  for (const Host of ['LOCALHOST:80', '127.0.0.2', '[::1]:8000']) {
    expect(await statusOf(server, '/v1/models', { Host })).toBe(200);
  }
});

test('allowed hosts and origins pass, and a page may read the answer', async () => {
  const origin = 'https://app.example';
  const { server, post } = await startHeld({
    allowedHosts: ['api.example'],
    allowedOrigins: [origin],
    apiKey: 'key',
  });
  expect(await statusOf(server, '/health', { Host: 'api.example:443' })).toBe(200);
  expect(await statusOf(server, '/health', { Host: 'other.example' })).toBe(403);
  const preflight = await fetch(`${server.url}/v1/embeddings`, {
    method: 'OPTIONS',
    headers: { origin, 'access-control-request-headers': 'authorization' },
  });
  expect(preflight.status).toBe(204);
  expect(preflight.headers.get('access-control-allow-headers')).toBe('authorization');
  const response = await post({ input: 'a' }, { origin, authorization: 'Bearer key' });
  expect(response.status).toBe(200);
  expect(response.headers.get('access-control-allow-origin')).toBe(origin);
});

test("a key guards all but health, and lets a balancer's Host pass", async () => {
  const { server } = await startHeld({ apiKey: 'secret' });
  const Host = 'api.example';
  for (const path of ['/v1/models', '/metrics', '/nothing', '/health/../metrics']) {
    for (const Authorization of ['', 'Bearer secre', 'Bearer secrets', 'secret']) {
      expect(await statusOf(server, path, { Host, Authorization })).toBe(401);
    }
  }
  const Authorization = 'bearer secret';
  expect(await statusOf(server, '/v1/models', { Host, Authorization })).toBe(200);
  expect(await statusOf(server, '/ready', { Host })).toBe(200);
  expect(
    await statusOf(server, '/v1/models', { Host, Authorization, Origin: `http://${Host}` }),
  ).toBe(403);
});

test('another address needs a key or consent, and then takes any address as its Host', async () => {
  await expect(settle({ host: '0.0.0.0' })).rejects.toThrow(/--api-key.*--allow-no-key/);
  await expect(settle({ host: '0.0.0.0', apiKey: '' })).rejects.toThrow(/API key must be/);
  await expect(settle({ host: '::', apiKey: 'key' })).resolves.toMatchObject({ address: '::' });
  const guard = new Guard(await settle({ host: '0.0.0.0', allowNoKey: true }));
  expect(guard.passes({ headers: { host: '192.0.2.1:8000' } })).toBe(true);
  expect(() => guard.passes({ headers: { host: 'app.example' } })).toThrow(/Host/);
});

test('wrong options, a taken port and two models of one name are errors', async () => {
  const { server } = await startHeld();
  const [model] = server.models;
  await expect(createServer([model], { port: Number(new URL(server.url).port) })).rejects.toThrow(
    /port is in use/,
  );
  await expect(createServer([model, model], { port: 0 })).rejects.toThrow(
    /two models have the name "held"/,
  );
  for (const options of [
    { port: 1.5 },
    { apikey: 'a' },
    { queueLimit: 0 },
    { allowedHosts: ['a:1'] },
  ]) {
    await expect(settle(options)).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
  }
});
