import { TensorportError } from '@tensorport/core';
import {
  bytesOf,
  invalidArgument,
  isBytes,
  onAbort,
  quote,
  signalOf,
} from '@tensorport/core/backend';

/**
 * Where the processes of a job meet. A plugin calls it while its client starts, and may do so
 * later. Keys and values are any bytes. `signal` aborts once nobody waits for the answer.
 * @public
 */
export interface KeyValueStore {
  /** Waits until some process has put the key. It throws if none has within `timeoutMs`. */
  get(key: Uint8Array, timeoutMs: number, signal: AbortSignal): Uint8Array | Promise<Uint8Array>;
  /** Gives undefined if no process has put the key yet. */
  tryGet(
    key: Uint8Array,
    signal: AbortSignal,
  ): Uint8Array | undefined | Promise<Uint8Array | undefined>;
  put(key: Uint8Array, value: Uint8Array, signal: AbortSignal): void | Promise<void>;
}

/** The longest delay of a timer. */
export const MAX_TIMEOUT_MS = 2 ** 31 - 1;

/** A key as text, with one character for each byte. */
export function textOf(key: Uint8Array): string {
  return Buffer.from(checkBytes(key, 'the key')).toString('latin1');
}

function checkBytes(value: unknown, subject: string): Uint8Array {
  if (isBytes(value)) return bytesOf(value);
  throw invalidArgument(subject, 'a Uint8Array', value);
}

/**
 * A store for the clients of one thread. A `get` that waits does not keep the process alive.
 * @public
 */
export class InMemoryStore implements KeyValueStore {
  readonly #values = new Map<string, Uint8Array>();
  readonly #watchers = new Set<() => void>();

  /** Rejects with `NOT_FOUND` if the key has not come within `timeoutMs`. */
  async get(key: Uint8Array, timeoutMs: number, signal?: AbortSignal): Promise<Uint8Array> {
    const text = textOf(key);
    if (typeof timeoutMs !== 'number' || !(timeoutMs >= 0)) {
      throw invalidArgument('timeoutMs', 'a number from 0 on', timeoutMs);
    }
    signalOf({ signal });
    return new Promise((resolve, reject) => {
      const end = <T>(settle: (outcome: T) => void, outcome: T): void => {
        clearTimeout(timer);
        this.#watchers.delete(look);
        stopWatching?.();
        settle(outcome);
      };
      const look = (): void => {
        const value = this.#values.get(text);
        if (value) end(resolve, value.slice());
      };
      const expire = (): void => {
        const detail = `nobody put the key ${quote(text)} within ${timeoutMs} ms.`;
        end(reject, new TensorportError('NOT_FOUND', detail));
      };
      const stopWatching = signal ? onAbort(signal, () => end(reject, signal.reason)) : undefined;
      const timer = setTimeout(expire, Math.min(timeoutMs, MAX_TIMEOUT_MS)).unref();
      this.#watchers.add(look);
      look();
    });
  }

  tryGet(key: Uint8Array): Uint8Array | undefined {
    return this.#values.get(textOf(key))?.slice();
  }

  put(key: Uint8Array, value: Uint8Array): void {
    this.#values.set(textOf(key), checkBytes(value, 'the value').slice());
    for (const look of this.#watchers) look();
  }
}
