import { TensorportError } from '@tensorport/core';
import { abortable, invalidArgument, isBytes, messageOf, quote } from '@tensorport/core/backend';
import type { Addon, StoreHandle, StoreRequest } from './addon.js';
import { type KeyValueStore, MAX_TIMEOUT_MS, textOf } from './store.js';

/** The values of `PJRT_Error_Code` that an answer can have. */
const STATUS = { ok: 0, deadlineExceeded: 4, notFound: 5, unavailable: 14 };
const DEFAULT_TIMEOUT_MS = 60_000;
/** Lets a store that keeps the time itself report in its own words. */
const GRACE_MS = 250;

/** Answers one client's plugin from a store, within a time limit whatever the store does. */
export class StoreBridge {
  readonly handle: StoreHandle;
  /** The first thing that went wrong, with the store's error as its cause. */
  failure: TensorportError | undefined;
  readonly #addon: Addon;
  readonly #store: KeyValueStore;
  readonly #timeoutMs: number;
  readonly #pending = new Set<AbortController>();
  #isClosed = false;

  constructor(addon: Addon, store: KeyValueStore, timeoutMs = DEFAULT_TIMEOUT_MS) {
    this.#addon = addon;
    this.#store = store;
    this.#timeoutMs = timeoutMs;
    this.handle = addon.openStore((...request) => void this.#serve(request));
  }

  /** Fails the plugin's calls, now and later, and tells the store to stop. */
  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#addon.closeStore(this.handle);
    const reason = new TensorportError('DISPOSED', "the store's client has ended.");
    for (const call of this.#pending) call.abort(reason);
  }

  async #serve(request: StoreRequest): Promise<void> {
    const [id, method, key, , asked] = request;
    // An endless wait reaches us as a negative number.
    const limit = method !== 'get' ? this.#timeoutMs : asked < 0 ? MAX_TIMEOUT_MS : asked;
    const call = new AbortController();
    const expire = () =>
      call.abort(new DOMException(`no answer came within ${limit} ms.`, 'TimeoutError'));
    const timer = setTimeout(expire, Math.min(limit + GRACE_MS, MAX_TIMEOUT_MS)).unref();
    const subject = `the store's ${method} of ${quote(textOf(key))}`;
    this.#pending.add(call);
    try {
      const value = await abortable(this.#call(request, limit, call.signal), call.signal);
      if (value) this.#answer(id, STATUS.ok, value);
      else this.#answer(id, STATUS.notFound, Buffer.from(`${subject} found nothing.`));
    } catch (cause) {
      const detail = `${subject} failed: ${messageOf(cause)}`;
      const fix = 'Check that every process of the job has started, and can reach the store.';
      this.failure ??= new TensorportError('DEVICE_ERROR', detail, { cause, fix });
      const status = call.signal.aborted ? STATUS.deadlineExceeded : STATUS.unavailable;
      this.#answer(id, status, Buffer.from(detail));
    } finally {
      clearTimeout(timer);
      this.#pending.delete(call);
    }
  }

  async #call(
    [, method, key, value]: StoreRequest,
    timeoutMs: number,
    signal: AbortSignal,
  ): Promise<Uint8Array | undefined> {
    if (method === 'put') {
      await this.#store.put(key, value, signal);
      return new Uint8Array();
    }
    const found = await (method === 'get'
      ? this.#store.get(key, timeoutMs, signal)
      : this.#store.tryGet(key, signal));
    if (isBytes(found)) return found;
    if (method === 'tryGet' && (found === undefined || found === null)) return undefined;
    throw invalidArgument('its result', 'a Uint8Array', found);
  }

  #answer(id: number, status: number, bytes: Uint8Array): void {
    if (!this.#isClosed) this.#addon.answerStore(this.handle, id, status, bytes);
  }
}
