import { invalidArgument } from '@tensorport/core/backend';
import type { Snapshot } from './api.js';
import type { RepositoryCache } from './cache.js';
import { checkFile } from './names.js';
import type { Remote } from './remote.js';

/** Answers from the cache, then from the hub. With no hub in reach, what is not cached is absent. */
export class CachedSnapshot implements Snapshot {
  /** Why the hub could not say whether a file exists. */
  outage: Error | undefined;
  readonly #commit: string;
  readonly #cache: RepositoryCache;
  readonly #remote: Remote;
  readonly #absent = new Set<string>();
  #listing: Promise<readonly string[] | undefined> | undefined;

  constructor(commit: string, cache: RepositoryCache, remote: Remote) {
    this.#commit = commit;
    this.#cache = cache;
    this.#remote = remote;
  }

  async has(path: string): Promise<boolean> {
    checkFile(path);
    if (await this.#cache.holds(this.#commit, path)) return true;
    if (await this.#cache.isKnownAbsent(this.#commit, path)) return false;
    const exists =
      (await this.list())?.includes(path) ??
      (await this.#unlessOut(this.#remote.has(this.#commit, path)));
    if (exists === false) this.#absent.add(path);
    return exists ?? false;
  }

  list(): Promise<readonly string[] | undefined> {
    this.#listing ??= this.#cache
      .listing(this.#commit)
      .then((paths) => paths ?? this.#unlessOut(this.#remote.list(this.#commit)));
    return this.#listing;
  }

  listCached(): Promise<readonly string[]> {
    return this.#cache.held(this.#commit);
  }

  async fetch(paths: readonly string[]): Promise<string> {
    if (!Array.isArray(paths)) throw invalidArgument('paths', 'an array', paths);
    paths.forEach(checkFile);
    const unique = [...new Set(paths)];
    const held = await Promise.all(unique.map((path) => this.#cache.holds(this.#commit, path)));
    const missing = unique.filter((_, at) => !held[at]);
    if (missing.length > 0) await this.#remote.download(this.#commit, missing);
    return this.#cache.snapshot(this.#commit);
  }

  /** Saves what the hub has said, so that it is not asked again. A cache may be read-only. */
  async remember(): Promise<void> {
    const listing = this.#remote.listings.get(this.#commit);
    await Promise.allSettled([
      listing && this.#cache.setListing(this.#commit, listing),
      ...[...this.#absent].map((path) => this.#cache.setAbsent(this.#commit, path)),
    ]);
  }

  #unlessOut<T>(answer: Promise<T>): Promise<T | undefined> {
    return answer.catch((error: unknown) => {
      if (!this.#remote.outage) throw error;
      this.outage = this.#remote.outage;
      return undefined;
    });
  }
}
