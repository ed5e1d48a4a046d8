import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';

export const weights = randomBytes(300_000);
export const COMMIT = '1'.repeat(40);
/** The hub keeps larger files in LFS, and serves them from its CDN. */
const LARGE = 100_000;

const hash = (kind, ...parts) =>
  parts.reduce((sum, part) => sum.update(part), createHash(kind)).digest('hex');
export const checksumOf = (bytes) =>
  bytes.length >= LARGE ? hash('sha256', bytes) : hash('sha1', `blob ${bytes.length}\0`, bytes);

/** Gives the test an empty HF_HOME, and none of the machine's own settings. */
export function useHome() {
  const home = mkdtempSync(join(tmpdir(), 'tensorport-hub-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  for (const name of Object.keys(process.env)) {
    if (/^(HF_|HUGGING|TRANSFORMERS_|TENSORPORT_MODEL)|_proxy$/i.test(name)) {
      vi.stubEnv(name, undefined);
    }
  }
  vi.stubEnv('HF_HOME', home);
  onTestFinished(() => void vi.unstubAllEnvs());
  return home;
}

/** The paths of the files and links below a folder. */
export const filesBelow = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory())
    .map((entry) => join(entry.parentPath, entry.name).slice(folder.length + 1))
    .sort();

/** Starts a server on a free local port for the length of a test, and records its requests. */
export async function serve(handler) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    handler(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = () => {
    server.closeAllConnections();
    server.close();
  };
  onTestFinished(stop);
  return { server, requests, stop, url: `http://127.0.0.1:${server.address().port}` };
}

/**
 * Serves `files` as acme/tiny, and points HF_ENDPOINT at it. The result's `refs`, `commits` and `send`
 * may be changed. A `bare` mirror answers only a GET of a file on a branch, and has no header to help.
 */
export async function useHub(
  files = { 'onnx/model.onnx': weights },
  { bare = false, listing = !bare } = {},
) {
  const hub = {
    refs: { main: COMMIT },
    commits: { [COMMIT]: files },
    ranges: true,
    /** Each body that was asked for, with its first byte. */
    sent: [],
    send: (response, bytes) => response.end(bytes),
  };
  const sendFile = (request, response, path, bytes, headers = {}) => {
    const [, first, last] = (hub.ranges && /^bytes=(\d+)-(\d*)$/.exec(request.headers.range)) || [];
    const [start, end] = [Number(first ?? 0), last ? Number(last) + 1 : bytes.length];
    const range = first && { 'Content-Range': `bytes ${start}-${end - 1}/${bytes.length}` };
    response.writeHead(range ? 206 : 200, { ...headers, ...range, 'Content-Length': end - start });
    if (request.method === 'HEAD' || last) return response.end(bytes.subarray(start, end));
    hub.sent.push([path, start]);
    hub.send(response, bytes.subarray(start));
  };
  const cdn = await serve((request, response) => {
    const [, commit, path] = request.url.split('/').map(decodeURIComponent);
    const etag = `"${hash('sha256', path)}"`;
    sendFile(request, response, path, Buffer.from(hub.commits[commit][path]), { ETag: etag });
  });
  const served = await serve((request, response) => {
    const refuse = (status, kind, more = {}) =>
      response.writeHead(status, bare ? {} : { 'X-Error-Code': kind, ...more }).end();
    const url = request.url.split('?')[0];
    const [, api, repo, name, rest] =
      /^\/(api\/models\/)?([^/]+\/[^/]+)\/(?:resolve|revision)\/([^/]+)\/?(.*)$/.exec(url) ?? [];
    if (!repo || (api && !listing)) return response.writeHead(404).end();
    if (bare && request.method === 'HEAD') return refuse(405);
    if (repo !== 'acme/tiny') return refuse(bare ? 404 : 401, 'RepoNotFound');
    const [revision, path] = [name, rest].map(decodeURIComponent);
    const commit = hub.refs[revision] ?? (bare ? undefined : revision);
    const tree = hub.commits[commit];
    if (!tree) return refuse(404, 'RevisionNotFound');
    const siblings = Object.keys(tree).map((rfilename) => ({ rfilename }));
    if (api) return response.end(JSON.stringify({ id: repo, sha: commit, siblings }));
    const known = { 'X-Repo-Commit': commit };
    if (!(path in tree)) return refuse(404, 'EntryNotFound', known);
    const bytes = Buffer.from(tree[path]);
    const etag = `"${checksumOf(bytes)}"`;
    if (bare) return sendFile(request, response, path, bytes);
    if (bytes.length < LARGE)
      return sendFile(request, response, path, bytes, { ...known, ETag: etag });
    const Location = `${cdn.url}/${commit}/${encodeURIComponent(path)}`;
    const linked = { 'X-Linked-ETag': etag, 'X-Linked-Size': bytes.length };
    response.writeHead(302, { ...known, ...linked, Location }).end();
  });
  vi.stubEnv('HF_ENDPOINT', `${served.url}/`);
  return Object.assign(hub, served, { cdn });
}
