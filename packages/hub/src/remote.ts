// The one way to the network, whose code is slow to load and is not needed for a cached model.

import { importModule } from '@tensorport/core/backend';
import type { ProgressStream } from './api.js';
import type { RepositoryCache } from './cache.js';
import { isOffline } from './environment.js';
import { HubError } from './errors.js';
import type { HubClient, Revision } from './network/client.js';

export interface Target {
  readonly repo: string;
  readonly revision: string;
  readonly cache: RepositoryCache;
  readonly signal: AbortSignal | undefined;
  readonly progress: ProgressStream | undefined;
}

export class Remote implements AsyncDisposable {
  /** Why the hub is out of reach. It is then asked nothing more, so no answer rests on half a view. */
  outage: HubError | undefined;
  /** Those that the hub has given, by commit. */
  readonly listings = new Map<string, readonly string[]>();
  readonly #target: Target;
  #client: Promise<HubClient> | undefined;

  constructor(target: Target) {
    this.#target = target;
  }

  async latest(): Promise<Revision> {
    return this.#noted(await this.#ask(this.#name, (client) => client.latest()));
  }

  async list(commit: string): Promise<readonly string[] | undefined> {
    return this.#noted(await this.#ask(this.#name, (client) => client.revisionAt(commit))).files;
  }

  async has(commit: string, path: string): Promise<boolean> {
    const subject = `${path} of ${this.#name}`;
    return (await this.#ask(subject, (client) => client.describe(commit, path))) !== undefined;
  }

  /** A few at a time, since a small file's time is all in its round trips. */
  async download(commit: string, paths: readonly string[]): Promise<void> {
    const queue = paths.values();
    const work = async (): Promise<void> => {
      for (const path of queue) {
        await this.#ask(`${path} of ${this.#name}`, (client) => client.download(commit, path));
      }
    };
    await Promise.all(Array.from({ length: 4 }, work));
  }

  setRef(commit: string): Promise<void> {
    const { cache, revision } = this.#target;
    return this.#ask(this.#name, () => cache.setRef(revision, commit));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await (await this.#client?.catch(() => undefined))?.close();
  }

  get #name(): string {
    const { repo, revision } = this.#target;
    return revision === 'main' ? repo : `${repo}@${revision}`;
  }

  #noted(revision: Revision): Revision {
    if (revision.files) this.listings.set(revision.commit, revision.files);
    return revision;
  }

  async #ask<T>(subject: string, question: (client: HubClient) => Promise<T>): Promise<T> {
    if (isOffline()) {
      const detail = `${subject} is not in the cache, and HF_HUB_OFFLINE or TRANSFORMERS_OFFLINE is set.`;
      this.outage ??= new HubError('NOT_FOUND', detail, {
        fix: 'Unset it for one run, or set HF_HOME to a cache that has the model.',
      });
    }
    if (this.outage) throw this.outage;
    const network = await importModule("the hub's client", () => import('./network/client.js'));
    try {
      this.#client ??= network.HubClient.open(this.#target);
      return await question(await this.#client);
    } catch (cause) {
      this.#target.signal?.throwIfAborted();
      const { code, reason, fix, isOutage } = network.adviceFor(cause);
      const error = new HubError(code, `cannot download ${subject}: ${reason}.`, { fix, cause });
      if (isOutage) this.outage ??= error;
      throw error;
    }
  }
}
