import { existsSync, mkdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { TensorportError } from '@tensorport/core';
import {
  COMMIT,
  checksumOf,
  filesBelow,
  serve,
  useHome,
  useHub,
  weights,
} from '@tensorport/mock-hub';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { fetchModelFile, fetchModelFolder, HubError, withSnapshot } from '../src/index.js';

const NEWER = '2'.repeat(40);
let home: string;
let repository: string;

beforeEach(() => {
  home = useHome();
  repository = join(home, 'hub/models--acme--tiny');
});

const fetchWeights = (options?) => fetchModelFile('acme/tiny', 'onnx/model.onnx', options);
const holdsWeights = (path) => readFileSync(path).equals(weights);
const fetchText = async (path, options?) =>
  readFileSync(await fetchModelFile('acme/tiny', path, options), 'utf8');

describe('a download', () => {
  test('lies in the standard cache', async () => {
    await useHub();
    const path = await fetchWeights();
    expect(path).toBe(join(repository, 'snapshots', COMMIT, 'onnx/model.onnx'));
    expect(readlinkSync(path)).toBe(`../../../blobs/${checksumOf(weights)}`);
    expect(readFileSync(join(repository, 'refs/main'), 'utf8')).toBe(COMMIT);
    expect(holdsWeights(path)).toBe(true);
  });

  test.for([
    ['the hub', {}],
    ['a mirror with no listing', { listing: false }],
    ['a bare mirror', { bare: true }],
  ])('from %s happens once, and so does a look for an absent file', async ([, kind]) => {
    const hub = await useHub({ 'onnx/model.onnx': weights, 'a b#?.json': '{}', empty: '' }, kind);
    const load = () =>
      withSnapshot('acme/tiny', async (snapshot) => ({
        has: [await snapshot.has('a b#?.json'), await snapshot.has('modules.json')],
        folder: await snapshot.fetch(['onnx/model.onnx', 'a b#?.json', 'empty']),
      }));
    const first = await load();
    expect(first.has).toEqual([true, false]);
    expect(filesBelow(first.folder)).toEqual(['a b#?.json', 'empty', 'onnx/model.onnx']);
    expect(holdsWeights(join(first.folder, 'onnx/model.onnx'))).toBe(true);
    hub.requests.length = 0;
    expect(await load()).toEqual(first);
    expect(hub.requests).toHaveLength(0);
  });

  test.for([
    ['HF_HUB_CACHE', ''],
    ['TENSORPORT_MODEL_CACHE', ''],
    ['XDG_CACHE_HOME', 'huggingface/hub'],
  ])('goes where %s says', async ([name, below]) => {
    await useHub();
    if (name !== 'HF_HUB_CACHE') vi.stubEnv('HF_HOME', undefined);
    vi.stubEnv(name, join(home, 'other'));
    expect(await fetchWeights()).toContain(join(home, 'other', below, 'models--acme--tiny'));
  });

  test.for(['HF_TOKEN', 'the token file'])('shows %s only to the hub', async (place) => {
    const hub = await useHub();
    if (place === 'HF_TOKEN') vi.stubEnv('HF_TOKEN', 'hf_example');
    else writeFileSync(join(home, 'token'), 'hf_example\n');
    await fetchWeights();
    const shownTo = ({ requests }) => new Set(requests.map(({ headers }) => headers.authorization));
    expect(shownTo(hub)).toEqual(new Set(['Bearer hf_example']));
    expect(shownTo(hub.cdn)).toEqual(new Set([undefined]));
  });

  test('goes through the proxy that the environment names', async () => {
    const hub = await useHub({ 'config.json': '{}' });
    const proxy = await serve((_, response) => response.writeHead(502).end());
    let tunnels = 0;
    proxy.server.on('connect', (_, socket) => {
      tunnels++;
      const upstream = connect(hub.server.address().port, '127.0.0.1');
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.on('error', () => upstream.destroy());
      upstream.on('error', () => socket.destroy());
      socket.pipe(upstream).pipe(socket);
    });
    vi.stubEnv('HTTP_PROXY', proxy.url);
    expect(await fetchText('config.json')).toBe('{}');
    expect(tunnels).toBeGreaterThan(0);
  });

  test.for([
    ['a terminal', true, '', /█+ 100% 300 kB acme\/tiny\/onnx\/model.onnx/],
    ['a log', false, '', /^$/],
    ['a terminal that wants none', true, '1', /^$/],
  ])('draws its progress on %s as it should', async ([, isTTY, disabled, expected]) => {
    await useHub();
    vi.stubEnv('HF_HUB_DISABLE_PROGRESS_BARS', disabled);
    let shown = '';
    const write = (chunk, _, done) => {
      shown += chunk;
      done();
    };
    await fetchWeights({
      progress: Object.assign(new Writable({ write }), { isTTY, columns: 80 }),
    });
    expect(shown).toMatch(expected);
  });
});

describe('a revision', () => {
  async function twoCommits() {
    const hub = await useHub({ a: 'old a', b: 'old b' });
    hub.commits[NEWER] = { a: 'new a', b: 'new b', c: 'new c' };
    return hub;
  }

  test.for(['v2', 'refs/pr/7', NEWER])('may be %s', async (revision) => {
    const hub = await twoCommits();
    Object.assign(hub.refs, { v2: NEWER, 'refs/pr/7': NEWER });
    expect([await fetchText('a'), await fetchText('a', { revision })]).toEqual(['old a', 'new a']);
    hub.stop();
    expect([await fetchText('a'), await fetchText('a', { revision })]).toEqual(['old a', 'new a']);
  });

  test('stays at its cached commit until that lacks a file, and then moves whole', async () => {
    const hub = await twoCommits();
    await fetchText('a');
    hub.refs.main = NEWER;
    expect(await fetchText('b')).toBe('old b');
    await expect(fetchText('d')).rejects.toThrow(/no such file/);
    expect(await fetchText('a')).toBe('old a');
    const folder = await fetchModelFolder('acme/tiny', ['a', 'c']);
    expect(readFileSync(join(folder, 'a'), 'utf8')).toBe('new a');
    expect(await fetchText('a')).toBe('new a');
  });

  test('moves when a mirror has dropped the cached commit', async () => {
    const hub = await twoCommits();
    await fetchText('a');
    hub.refs.main = NEWER;
    delete hub.commits[COMMIT];
    expect(await fetchText('b')).toBe('new b');
  });
});

describe('a failure has a code and a fix', () => {
  async function expectFailure(code, message, work = fetchWeights()) {
    const error = await work.catch((thrown) => thrown);
    expect(error).toBeInstanceOf(HubError);
    expect(error).toBeInstanceOf(TensorportError);
    expect(error).toMatchObject({ code, message: expect.stringMatching(message) });
  }

  async function answerAll(handler) {
    vi.stubEnv('HF_ENDPOINT', (await serve(handler)).url);
  }

  test.for([
    [401, {}, 'NOT_FOUND', /HF_TOKEN/],
    [403, { 'X-Error-Code': 'GatedRepo' }, 'NOT_FOUND', /gated.*terms.*HF_TOKEN/],
    [404, {}, 'NOT_FOUND', /no such file/],
    [404, { 'X-Error-Code': 'RevisionNotFound' }, 'NOT_FOUND', /no such revision/],
    [429, {}, 'LIMIT_EXCEEDED', /HTTP 429.*later/],
    [503, {}, 'NOT_FOUND', /HTTP 503.*later/],
    [200, { 'Content-Type': 'text/html' }, 'NOT_FOUND', /not a hub's/],
    [302, { Location: '/again' }, 'NOT_FOUND', /not a hub's/],
  ])('for HTTP %i with %o', async ([status, headers, code, message]) => {
    await answerAll((_, response) => response.writeHead(status, headers).end('<html>'));
    await expectFailure(code, message);
    expect(filesBelow(home)).toEqual([]);
  });

  test('when the server hangs up, or is silent', async () => {
    await answerAll((request) => request.socket.destroy());
    await expectFailure('NOT_FOUND', /connection failed.*HTTPS_PROXY/);
    await answerAll(() => {});
    vi.stubEnv('HF_HUB_DOWNLOAD_TIMEOUT', '0.1');
    await expectFailure('NOT_FOUND', /connection failed.*Timeout/);
  });

  test('with HF_HUB_OFFLINE, for what is not cached', async () => {
    const hub = await useHub({ 'onnx/model.onnx': weights, a: 'a' });
    await fetchText('a');
    hub.requests.length = 0;
    vi.stubEnv('HF_HUB_OFFLINE', 'TRUE');
    expect(await fetchText('a')).toBe('a');
    await expectFailure('NOT_FOUND', /onnx\/model.onnx of acme\/tiny.*HF_HUB_OFFLINE/);
    expect(hub.requests).toHaveLength(0);
  });

  test('when the cache cannot be written', async () => {
    await useHub();
    writeFileSync(join(home, 'hub'), 'a file where a folder belongs');
    await expectFailure('INVALID_ARGUMENT', /cannot be written.*HF_HUB_CACHE/);
  });

  test.for(['HF_ENDPOINT', 'HF_TOKEN', 'HTTP_PROXY'])('when %s is malformed', async (name) => {
    await useHub();
    vi.stubEnv(name, 'a secret');
    await expectFailure('INVALID_ARGUMENT', new RegExp(`^(?!.*secret).*${name} must`));
  });

  test.for([
    ['acme/tiny', '../model.onnx', 'main'],
    ['acme/tiny', '/model.onnx', 'main'],
    ['acme/tiny', 'a\\..\\..\\b', 'main'],
    ['../tiny', 'model.onnx', 'main'],
    ['acme--tiny', 'model.onnx', 'main'],
    ['acme/tiny', 'model.onnx', '../../x'],
  ])('when %s, %s and %s would leave their place in the cache', async ([repo, path, revision]) => {
    const hub = await useHub();
    await expectFailure('INVALID_ARGUMENT', /must be/, fetchModelFile(repo, path, { revision }));
    expect(hub.requests).toHaveLength(0);
  });
});

test("neither the hub's answers nor a damaged ref name a path", async () => {
  const up = '../../../escaped';
  const { url } = await serve((request, response) => {
    response.writeHead(200, { 'X-Repo-Commit': up, ETag: `"${up}"` });
    const listing = { sha: up, siblings: [{ rfilename: up }] };
    response.end(request.url.startsWith('/api') ? JSON.stringify(listing) : 'text');
  });
  vi.stubEnv('HF_ENDPOINT', url);
  mkdirSync(join(repository, 'refs'), { recursive: true });
  writeFileSync(join(repository, 'refs/main'), '../..');
  expect(await fetchText('a')).toBe('text');
  expect(
    filesBelow(home).filter((path) => /escaped|^(?!hub\/models--acme--tiny\/)/.test(path)),
  ).toEqual([]);
  expect(existsSync(join(home, 'hub/a'))).toBe(false);
});
