import { CompileCache, cacheKey } from './cache.js';
import { seal, unseal } from './envelope.js';

/**
 * A place in the compile cache. Neither method fails: a cache that does not work is always a miss.
 * @public
 */
export interface CachedBytes {
  read(): Promise<Uint8Array | undefined>;
  write(bytes: Uint8Array): Promise<void>;
}

/**
 * The place for what `tool` makes of `source`, for results that are no executable of a client's.
 * `facts` is all else that shapes the result, as JSON.
 * @public
 */
export async function cachedBytes(
  tool: string,
  source: string | Uint8Array,
  facts: unknown,
  signal?: AbortSignal,
): Promise<CachedBytes> {
  const fingerprint = { runtime: tool, features: [], settings: JSON.stringify(facts) };
  const origin = { backend: tool, compiler: { fingerprint } };
  const cache = CompileCache.fromEnvironment();
  const entry = cache?.entry(await cacheKey(origin, { format: tool, source }, [], { signal }));
  return {
    read: async () => entry?.load((saved) => unseal(origin, saved, signal)),
    write: async (bytes) => {
      const contents = { parameters: [], outputs: [], serialize: async () => bytes };
      await entry?.store(() => seal(origin, contents, undefined));
    },
  };
}
