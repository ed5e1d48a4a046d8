/** So many calls in a row with the same sizes earn them a variant. */
export const STEADY_CALLS = 8;

/** Counts the calls in a row that are alike. */
export class Streak {
  #key = '';
  #calls = 0;

  /** Counts a call, and says how many in a row have had its key. */
  count(key: string): number {
    this.#calls = this.#key === key ? this.#calls + 1 : 1;
    this.#key = key;
    return this.#calls;
  }
}
