/** Makes each resource once, for all who ask for it, and owns it. A failure is not remembered. */
export class Memo<K, V extends Disposable> {
  readonly #entries = new Map<K, Promise<V>>();

  get(key: K, make: () => Promise<V>): Promise<V> {
    const existing = this.#entries.get(key);
    if (existing) return existing;
    const made = make();
    this.#entries.set(key, made);
    made.catch(() => this.#entries.get(key) === made && this.#entries.delete(key));
    return made;
  }

  find(key: K): Promise<V> | undefined {
    return this.#entries.get(key);
  }

  /** Disposes a resource, once it is made. */
  delete(key: K): void {
    this.#entries.get(key)?.then(
      (resource) => resource[Symbol.dispose](),
      () => {},
    );
    this.#entries.delete(key);
  }

  keys(): Iterable<K> {
    return this.#entries.keys();
  }

  /** Waits for what is still being made, and disposes everything. */
  async dispose(): Promise<void> {
    const outcomes = await Promise.allSettled(this.#entries.values());
    this.#entries.clear();
    for (const outcome of outcomes) {
      if (outcome.status === 'fulfilled') outcome.value[Symbol.dispose]();
    }
  }
}
