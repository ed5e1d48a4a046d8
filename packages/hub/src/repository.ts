// Which commit a revision means. The cached one does, for as long as it has what is asked for.

import { TensorportError } from '@tensorport/core';
import { signalOf } from '@tensorport/core/backend';
import type { FetchOptions, Snapshot } from './api.js';
import { RepositoryCache } from './cache.js';
import { checkRepository, checkRevision } from './names.js';
import { Remote } from './remote.js';
import { CachedSnapshot } from './snapshot.js';

/**
 * Lets `work` choose among a repository's files, all of one commit. If it throws `NOT_FOUND` at a
 * commit from the cache, it runs once more on what the hub now has for the revision.
 * The cache takes that commit, and notes the absent files, only when `work` succeeds.
 * @public
 */
export async function withSnapshot<T>(
  repo: string,
  work: (snapshot: Snapshot) => Promise<T>,
  options?: FetchOptions,
): Promise<T> {
  const signal = signalOf(options);
  const { revision = 'main', progress } = options ?? {};
  checkRepository(repo);
  checkRevision(revision);
  const cache = new RepositoryCache(repo);
  await using remote = new Remote({ repo, revision, cache, signal, progress });
  const attempt = async (commit: string, isFresh: boolean): Promise<T> => {
    const snapshot = new CachedSnapshot(commit, cache, remote, isFresh);
    const result = await work(snapshot).catch((error: unknown) => {
      // Files were taken for absent that may not be.
      throw (error instanceof TensorportError && snapshot.outage) || error;
    });
    await snapshot.remember();
    return result;
  };
  const cached = await cache.commitOf(revision);
  if (cached) {
    try {
      return await attempt(cached, false);
    } catch (error) {
      const isMissing = error instanceof TensorportError && error.code === 'NOT_FOUND';
      if (!isMissing || remote.outage) throw error;
    }
  }
  const { commit } = await remote.latest();
  const result = await attempt(commit, true);
  if (commit !== revision) await remote.setRef(commit);
  return result;
}
