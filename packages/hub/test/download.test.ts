import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { fetchModelFile, fetchModelFolder, HubError } from '../src/index.js';
import { hub, mirror, serve, weights } from './mock-hub.js';

let cache: string;
let shown: string;

beforeEach(() => {
  cache = mkdtempSync(join(tmpdir(), 'tensorport-hub-'));
  shown = '';
  vi.stubEnv('TENSORPORT_MODEL_CACHE', cache);
  for (const name of ['HF_TOKEN', 'HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY']) {
    vi.stubEnv(name, undefined);
    vi.stubEnv(name.toLowerCase(), undefined);
  }
  return () => rmSync(cache, { recursive: true });
});

async function useHub(handler) {
  const served = await serve(handler);
  vi.stubEnv('HF_ENDPOINT', `${served.url}/`);
  return served;
}

function screen(isTTY = false) {
  const write = (chunk, _, done) => {
    shown += chunk;
    done();
  };
  return Object.assign(new Writable({ write }), { isTTY, columns: 80 });
}

const fetchWeights = (options) =>
  fetchModelFile('acme/tiny', 'onnx/model.onnx', { progress: screen(), ...options });
const holdsWeights = (path) => readFileSync(path).equals(weights);
const cachedFiles = () =>
  readdirSync(cache, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
const stall = mirror((response) => response.write(weights.subarray(0, 1000)));
const untilStarted = () => vi.waitUntil(() => cachedFiles().length > 0, { timeout: 30_000 });

describe('a download', () => {
  test('works from a mirror with no ETag, and happens once', async () => {
    const { requests } = await useHub(mirror());
    const path = await fetchWeights();
    expect(path).toBe(join(cache, 'acme/tiny/onnx/model.onnx'));
    expect(holdsWeights(path)).toBe(true);
    expect(requests[0].url).toBe('/acme/tiny/resolve/main/onnx/model.onnx');

    requests.length = 0;
    expect(await fetchWeights()).toBe(path);
    expect(requests).toHaveLength(0);
    expect(shown).toBe('Downloading acme/tiny/onnx/model.onnx (300 kB)\n');
  });

  test("follows the hub's redirect, and shows the token only to the hub", async () => {
    const cdn = await serve(mirror());
    const { requests } = await useHub(hub(cdn.url));
    vi.stubEnv('HF_TOKEN', 'hf_example');
    expect(holdsWeights(await fetchWeights())).toBe(true);
    expect(requests.at(-1).headers.authorization).toBe('Bearer hf_example');
    expect(cdn.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });

  test("keeps a repository's layout", async () => {
    await useHub(mirror());
    const paths = ['tokenizer.json', 'onnx/model.onnx'];
    const folder = await fetchModelFolder('acme/tiny', paths, { progress: screen() });
    expect(readdirSync(folder, { recursive: true }).sort()).toEqual(['onnx', ...paths].sort());
  });

  test('goes through the proxy that the environment names', async () => {
    const { server } = await useHub(mirror());
    const proxy = await serve(mirror());
    let tunnels = 0;
    proxy.server.on('connect', (_, socket) => {
      tunnels++;
      const upstream = connect(server.address().port, '127.0.0.1');
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.on('error', () => upstream.destroy());
      upstream.on('error', () => socket.destroy());
      socket.pipe(upstream).pipe(socket);
    });
    vi.stubEnv('HTTP_PROXY', proxy.url);
    expect(holdsWeights(await fetchWeights())).toBe(true);
    expect(tunnels + proxy.requests.length).toBeGreaterThan(0);
  });

  test('draws a bar on a terminal', async () => {
    await useHub(mirror());
    await fetchWeights({ progress: screen(true) });
    expect(shown).toMatch(/█+ 100% 300 kB/);
  });

  test('can race with another of the same file', async () => {
    await useHub(mirror());
    const paths = await Promise.all([fetchWeights(), fetchWeights()]);
    expect(paths.map(holdsWeights)).toEqual([true, true]);
    expect(cachedFiles()).toHaveLength(1);
  });
});

describe('an interrupted download leaves no file', () => {
  test.for([
    ['the body is short', (response) => response.end(weights.subarray(0, 10)), /but 10 arrived/],
    [
      'the connection drops',
      (response) => response.write(weights.subarray(0, 10), () => response.destroy()),
      /connection failed/,
    ],
  ])('when %s', async ([, send, message]) => {
    await useHub(mirror(send));
    await expect(fetchWeights()).rejects.toThrow(message);
    expect(cachedFiles()).toEqual([]);

    await useHub(mirror());
    expect(holdsWeights(await fetchWeights())).toBe(true);
  });

  test('when it is aborted', async () => {
    await useHub(stall);
    const controller = new AbortController();
    const outcome = fetchWeights({ signal: controller.signal }).catch((error) => error);
    await untilStarted();
    controller.abort();
    expect(await outcome).toBe(controller.signal.reason);
    expect(cachedFiles()).toEqual([]);
  });

  async function interrupt(signal) {
    await useHub(stall);
    const script = "require('@tensorport/hub').fetchModelFile('acme/tiny', 'model.onnx')";
    const child = spawn(process.execPath, ['-e', script], { cwd: import.meta.dirname });
    await untilStarted();
    child.kill(signal);
    expect(await once(child, 'exit')).toEqual([null, signal]);
  }

  test('on Ctrl-C', async () => {
    await interrupt('SIGINT');
    expect(cachedFiles()).toEqual([]);
  });

  test('past the next download, when it is killed', async () => {
    await interrupt('SIGKILL');
    await useHub(mirror());
    await fetchModelFile('acme/tiny', 'model.onnx', { progress: screen() });
    expect(cachedFiles().map(({ name }) => name)).toEqual(['model.onnx']);
  });
});

describe('a failure says what to do', () => {
  async function expectAdvice(advice) {
    const error = await fetchWeights().catch((thrown) => thrown);
    expect(error).toBeInstanceOf(HubError);
    expect(error.message).toMatch(/^Cannot download onnx\/model.onnx of acme\/tiny\. [^\n]+$/);
    expect(error.message).toMatch(advice);
  }

  test.for([
    [401, {}, /HF_TOKEN/],
    [404, {}, /no such file/],
    [404, { 'X-Error-Code': 'EntryNotFound' }, /no such file/],
    [503, {}, /HTTP 503.*later/],
    [200, { 'Content-Type': 'text/html' }, /not a hub's/],
  ])('for HTTP %i with %o', async ([status, headers, advice]) => {
    await useHub((_, response) => response.writeHead(status, headers).end('<html>'));
    await expectAdvice(advice);
  });

  test('when the server hangs up', async () => {
    await useHub((request) => request.socket.destroy());
    await expectAdvice(/connection failed.*HTTPS_PROXY/);
  });

  test('when the cache cannot be written', async () => {
    await useHub(mirror());
    writeFileSync(join(cache, 'acme'), 'a file where a folder belongs');
    await expectAdvice(/TENSORPORT_MODEL_CACHE/);
  });

  test.for(['HF_ENDPOINT', 'HF_TOKEN'])('when %s is malformed', async (name) => {
    await useHub(mirror());
    vi.stubEnv(name, 'nonsense');
    await expectAdvice(new RegExp(`${name} (must|is not)`));
  });

  test.for([
    ['acme/tiny', '../model.onnx'],
    ['acme/tiny', '/model.onnx'],
    ['../tiny', 'model.onnx'],
  ])('when %s and %s would leave the cache', async ([repo, path]) => {
    await useHub(mirror());
    await expect(fetchModelFile(repo, path)).rejects.toThrow(/not a name on the hub/);
  });
});
