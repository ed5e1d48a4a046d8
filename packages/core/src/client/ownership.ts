/**
 * Counts the owners of something of a driver's. The last one frees it, or the client does.
 *
 * Finalizers hold it, so nothing in it may lead to a handle or to the client, `free` included. An
 * app that keeps a tensor on its client, or in a WeakMap by client, would never lose either.
 */
export class Ownership {
  #owners = 1;
  #free: (() => void) | undefined;
  // A client's children form a ring, which costs a small call far less than a Set does.
  #older: Ownership = this;
  #newer: Ownership = this;

  /** It is a child of `parent` until it is freed. */
  constructor(parent?: Ownership, free?: () => void) {
    this.#free = free;
    if (!parent) return;
    this.#older = parent.#older;
    this.#newer = parent;
    parent.#older.#newer = this;
    parent.#older = this;
  }

  get hasOneOwner(): boolean {
    return this.#owners === 1;
  }

  retain(): void {
    this.#owners++;
  }

  release(): void {
    if (--this.#owners === 0) this.#destroy();
  }

  /** Frees them whoever still owns them. Newest first, so an executable goes before its constants. */
  destroyChildren(): void {
    while (this.#older !== this) this.#older.#destroy();
  }

  #destroy(): void {
    const free = this.#free;
    this.#free = undefined;
    this.#older.#newer = this.#newer;
    this.#newer.#older = this.#older;
    this.#older = this;
    this.#newer = this;
    free?.();
  }
}
