import type { Snapshot } from './api.js';
import type { RepositoryCache } from './cache.js';
import { checkFiles } from './names.js';
import type { Remote } from './remote.js';

/** Answers from the cache, then from the hub. With no hub in reach, what is not cached is absent. */
export class CachedSnapshot implements Snapshot {
  /** Why the hub could not say whether a file exists. */
  outage: Error | undefined;
  readonly #commit: string;
  readonly #cache: RepositoryCache;
  readonly #remote: Remote;
  readonly #absent = new Set<string>();
  #stored: Promise<readonly string[] | undefined> | undefined;

  /** One that `isFresh` takes no absence from the cache, since a mirror may have gained the file. */
  constructor(
    commit: string,
    cache: RepositoryCache,
    remote: Remote,
    private readonly isFresh: boolean,
  ) {
    this.#commit = commit;
    this.#cache = cache;
    this.#remote = remote;
  }

  async has(path: string): Promise<boolean> {
    checkFiles([path]);
    if (await this.#cache.holds(this.#commit, path)) return true;
    if (!this.isFresh && (await this.#cache.isKnownAbsent(this.#commit, path))) return false;
    const exists =
      (await this.#listing())?.includes(path) ??
      (await this.#unlessOut(this.#remote.has(this.#commit, path)));
    if (exists === false) this.#absent.add(path);
    return exists ?? false;
  }

  async list(): Promise<readonly string[]> {
    return (await this.#listing()) ?? this.#cache.held(this.#commit);
  }

  async listIfKnown(): Promise<readonly string[] | undefined> {
    this.#stored ??= this.isFresh ? undefined : this.#cache.listing(this.#commit);
    return this.#remote.listings.get(this.#commit) ?? this.#stored;
  }

  async fetch(paths: readonly string[]): Promise<string> {
    checkFiles(paths);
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

  async #listing(): Promise<readonly string[] | undefined> {
    return (await this.listIfKnown()) ?? this.#unlessOut(this.#remote.list(this.#commit));
  }

  #unlessOut<T>(answer: Promise<T>): Promise<T | undefined> {
    return answer.catch((error: unknown) => {
      if (!this.#remote.outage) throw error;
      this.outage = this.#remote.outage;
      return undefined;
    });
  }
}
