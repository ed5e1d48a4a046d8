/** A place in a line. Clearing `wake` gives it up. */
export interface Waiter {
  wake: (() => void) | undefined;
  next: Waiter | undefined;
}

/** Callbacks in order of arrival. A linked list, since taking a Set's first entry is not O(1). */
export class Line {
  #first: Waiter | undefined;
  #last: Waiter | undefined;

  join(wake: () => void): Waiter {
    const waiter: Waiter = { wake, next: undefined };
    if (this.#last) this.#last.next = waiter;
    else this.#first = waiter;
    this.#last = waiter;
    return waiter;
  }

  /** Calls the first that still waits. Returns false if there is none. */
  wakeNext(): boolean {
    for (let waiter = this.#first; waiter; waiter = this.#first) {
      this.#first = waiter.next;
      if (!this.#first) this.#last = undefined;
      if (!waiter.wake) continue;
      waiter.wake();
      return true;
    }
    return false;
  }
}
