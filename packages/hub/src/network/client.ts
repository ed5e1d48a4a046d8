// What we ask of a hub. A mirror may answer nothing but a GET of a file by its branch.

import { createHash } from 'node:crypto';
import { onAbort } from '@tensorport/core/backend';
import type { Response } from 'undici';
import { isCommit, isInnerPath } from '../names.js';
import type { Target } from '../remote.js';
import { notFound, refusalOf } from './advice.js';
import { Connection, discard, readToken } from './connection.js';
import { downloadBlob } from './download.js';
import { type HubFile, hubFileOf } from './hub-file.js';
import { showProgress } from './progress.js';

export { adviceFor } from './advice.js';

const MAX_LISTING_BYTES = 32 * 2 ** 20;
/** Where there is no listing, the answer for this file may still name the commit. */
const LIKELIEST_FILE = 'config.json';

export interface Revision {
  readonly commit: string;
  readonly files?: readonly string[] | undefined;
}

export class HubClient {
  readonly #target: Target;
  readonly #connection: Connection;
  readonly #closing = new AbortController();
  readonly #downloads = new Set<Promise<unknown>>();
  readonly #files = new Map<string, Promise<HubFile | undefined>>();
  readonly #stopListening: (() => void) | undefined;
  #latest: Promise<Revision> | undefined;
  /** The listing of the cached commit, once the revision has left it. */
  #older: Promise<Revision | undefined> | undefined;

  static async open(target: Target): Promise<HubClient> {
    return new HubClient(target, await readToken());
  }

  private constructor(target: Target, token: string | undefined) {
    target.signal?.throwIfAborted();
    this.#target = target;
    this.#connection = new Connection(token, this.#closing.signal);
    this.#stopListening = target.signal && onAbort(target.signal, () => this.#closing.abort());
  }

  /** Where the revision is now. */
  latest(): Promise<Revision> {
    this.#latest ??= this.#findLatest();
    return this.#latest;
  }

  async revisionAt(commit: string): Promise<Revision> {
    const latest = await this.latest();
    if (latest.commit === commit) return latest;
    this.#older ??= this.#listing(commit);
    const older = await this.#older;
    return older?.commit === commit ? older : { commit };
  }

  /** Undefined if the commit has no such file. */
  describe(commit: string, path: string): Promise<HubFile | undefined> {
    const key = `${commit}/${path}`;
    const file = this.#files.get(key) ?? this.#find(commit, path);
    this.#files.set(key, file);
    return file;
  }

  download(commit: string, path: string): Promise<void> {
    const work = this.#download(commit, path);
    this.#downloads.add(work);
    return work;
  }

  /** Stops the downloads that still run, and waits until others can resume them. */
  async close(): Promise<void> {
    this.#stopListening?.();
    this.#closing.abort();
    await Promise.allSettled(this.#downloads);
    await this.#connection.close();
  }

  async #download(commit: string, path: string): Promise<void> {
    const { repo, cache, progress: stream } = this.#target;
    const file = await this.describe(commit, path);
    if (!file) throw notFound('there is no such file', "Check its path, and the model's name.");
    using progress = await showProgress(`${repo}/${path}`, file.size, stream);
    await cache.link(
      commit,
      path,
      await downloadBlob(this.#connection, file, cache.blobs, progress),
    );
  }

  /** The name of a snapshot whose commit the hub does not tell. */
  get #standIn(): string {
    return createHash('sha1').update(`revision ${this.#target.revision}`).digest('hex');
  }

  async #findLatest(): Promise<Revision> {
    const { revision } = this.#target;
    const listed = await this.#listing(revision);
    if (listed && (listed.commit === revision || !isCommit(revision))) return listed;
    if (isCommit(revision)) return { commit: revision };
    const { headers } = await this.#probe(revision, LIKELIEST_FILE, 'HEAD');
    const commit = headers.get('X-Repo-Commit');
    return { commit: isCommit(commit) ? commit : this.#standIn };
  }

  async #listing(revision: string): Promise<Revision | undefined> {
    const path = `api/models/${this.#target.repo}/revision/${encodeURIComponent(revision)}`;
    const response = await this.#connection.request(path);
    const { sha, siblings } = Object(
      response.ok ? await jsonOf(response) : await discard(response),
    );
    const isFinal = response.headers.has('X-Error-Code') && revision === this.#target.revision;
    if (!response.ok && isFinal) throw refusalOf(response);
    if (!isCommit(sha)) return undefined;
    if (!Array.isArray(siblings)) return { commit: sha };
    return { commit: sha, files: siblings.map((file) => file?.rfilename).filter(isInnerPath) };
  }

  async #find(commit: string, path: string): Promise<HubFile | undefined> {
    const { revision } = this.#target;
    if (commit !== this.#standIn) {
      const response = await this.#probe(commit, path, 'HEAD');
      const kind = response.headers.get('X-Error-Code');
      if (isFile(response)) return hubFileOf(this.#urlOf(commit, path), response, commit);
      if (kind === 'EntryNotFound') return undefined;
      if (kind && kind !== 'RevisionNotFound') throw refusalOf(response);
    }
    // The revision's own name gives the commit's files only while it has not moved.
    const moved = notFound('the hub no longer serves the cached commit', 'Try again.');
    if ((await this.latest()).commit !== commit) throw moved;
    const response = await this.#probe(revision, path, 'GET');
    const kind = response.headers.get('X-Error-Code') ?? 'EntryNotFound';
    if (response.status === 404 && kind === 'EntryNotFound') return undefined;
    if (!isFile(response)) throw refusalOf(response);
    const named = response.headers.get('X-Repo-Commit');
    if (isCommit(named) && named !== commit && commit !== this.#standIn) throw moved;
    return hubFileOf(this.#urlOf(revision, path), response, undefined);
  }

  /** The headers of a file. Those of a large one are on the hub's redirect, and not on its CDN. */
  async #probe(revision: string, path: string, method: 'HEAD' | 'GET'): Promise<Response> {
    const response = await this.#connection.request(this.#urlOf(revision, path), {
      method,
      headers: method === 'GET' ? { Range: 'bytes=0-0' } : {},
      stopsAt: ({ headers }) => headers.has('X-Linked-ETag') && headers.has('X-Linked-Size'),
    });
    await discard(response);
    return response;
  }

  #urlOf(revision: string, path: string): string {
    const parts = [revision, ...path.split('/')].map(encodeURIComponent);
    return `${this.#target.repo}/resolve/${parts.join('/')}`;
  }
}

/** An empty file has no first byte to give. */
function isFile({ status }: Response): boolean {
  return status < 400 || status === 416;
}

/** Undefined if it is not JSON. */
async function jsonOf(response: Response): Promise<unknown> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of response.body ?? []) {
    length += chunk.length;
    if (length > MAX_LISTING_BYTES) return undefined;
    chunks.push(chunk);
  }
  try {
    return JSON.parse(Buffer.concat(chunks).toString());
  } catch {
    return undefined;
  }
}
