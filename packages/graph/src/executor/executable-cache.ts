import { abortable } from '@tensorport/core/backend';

interface Item<E> {
  readonly executable: Promise<E>;
  /** Stops the compile, once nobody waits for it. */
  readonly cancel: AbortController;
  isReady: boolean;
  users: number;
}

/** A bounded number of executables by key. Those that were used least recently go first. */
export class ExecutableCache<E extends Disposable, K = string> {
  readonly #capacity: number;
  /** In order of last use. */
  readonly #items = new Map<K, Item<E>>();

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  get isFull(): boolean {
    return this.#items.size >= this.#capacity;
  }

  stateOf(key: K): 'ready' | 'compiling' | undefined {
    const item = this.#items.get(key);
    return item && (item.isReady ? 'ready' : 'compiling');
  }

  /** Calls `work` with an executable, which `compile` makes if need be, and keeps it meanwhile. */
  async use<T>(
    key: K,
    compile: (signal: AbortSignal) => Promise<E>,
    signal: AbortSignal | undefined,
    work: (executable: E) => Promise<T>,
  ): Promise<T> {
    const item = this.#items.get(key) ?? start(compile);
    this.#items.delete(key);
    this.#items.set(key, item);
    item.users++;
    try {
      if (!item.isReady) await abortable(item.executable.then(ignore), signal);
      return await work(await item.executable);
    } finally {
      if (--item.users === 0 && !item.isReady) this.#drop(key, item);
      if (this.#items.size > this.#capacity) this.#evict();
    }
  }

  /** Call it once no `use` is under way. */
  clear(): void {
    for (const [key, item] of this.#items) this.#drop(key, item);
  }

  #evict(): void {
    for (const [key, item] of this.#items) {
      if (this.#items.size <= this.#capacity) return;
      if (item.users === 0) this.#drop(key, item);
    }
  }

  #drop(key: K, { executable, cancel }: Item<E>): void {
    this.#items.delete(key);
    cancel.abort();
    executable.then((compiled) => compiled[Symbol.dispose](), ignore);
  }
}

function start<E>(compile: (signal: AbortSignal) => Promise<E>): Item<E> {
  const cancel = new AbortController();
  const executable = compile(cancel.signal).then((compiled) => {
    item.isReady = true;
    return compiled;
  });
  const item: Item<E> = { executable, cancel, isReady: false, users: 0 };
  return item;
}

function ignore(): void {}
