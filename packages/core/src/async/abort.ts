import type { AbortOptions } from '../api.js';
import { invalidArgument } from '../errors.js';

/**
 * Checks a call's options, and throws the reason if their signal has aborted already.
 * @public
 */
export function signalOf(options: AbortOptions | undefined): AbortSignal | undefined {
  if (options === undefined) return undefined;
  if (typeof options !== 'object' || options === null) {
    throw invalidArgument('options', 'an object', options);
  }
  const { signal } = options;
  if (signal === undefined || signal === null) return undefined;
  if (
    typeof signal.throwIfAborted !== 'function' ||
    typeof signal.addEventListener !== 'function' ||
    typeof signal.removeEventListener !== 'function'
  ) {
    throw invalidArgument('signal', 'an AbortSignal', signal);
  }
  if (signal.aborted) throw signal.reason;
  return signal;
}

// Node prints a warning at a signal's eleventh listener, so all calls that share a signal share one.
const watchers = new WeakMap<AbortSignal, Set<() => void>>();

function notify(this: AbortSignal): void {
  for (const watcher of watchers.get(this) ?? []) watcher();
}

/**
 * Calls `watcher` when `signal` aborts. Returns the function that stops watching.
 * @public
 */
export function onAbort(signal: AbortSignal, watcher: () => void): () => void {
  const group = watchers.get(signal) ?? new Set();
  watchers.set(signal, group.add(watcher));
  signal.addEventListener('abort', notify);
  return () => {
    if (group.delete(watcher) && group.size === 0) signal.removeEventListener('abort', notify);
  };
}

/**
 * Settles as `work` does, unless `signal` aborts first. A result that comes late is disposed.
 * @public
 */
export function abortable<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const stopWatching = onAbort(signal, () => reject(signal.reason));
    if (signal.aborted) reject(signal.reason);
    // Watching stops last, so that no abort can fall between it and the settling.
    work
      .then((result) => (signal.aborted ? discard(result) : resolve(result)))
      .catch(reject)
      .finally(stopWatching);
  });
}

function discard(result: unknown): void | PromiseLike<void> {
  const resource = result as Partial<Disposable & AsyncDisposable> | undefined;
  resource?.[Symbol.dispose]?.();
  return resource?.[Symbol.asyncDispose]?.();
}
