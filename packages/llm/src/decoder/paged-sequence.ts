import { PAGE_LENGTH } from '@tensorport/graph/ir';
import type { Sequence } from './decoder.js';
import { type Page, type PagePool, pagesFor } from './page-pool.js';

/** A sequence's hold on its pages. */
export class PagedSequence implements Sequence {
  readonly #pool: PagePool;
  readonly #pages: Page[];
  readonly #live: Set<PagedSequence>;
  #length: number;
  #promised = 0;

  /** It is in `live` until it is disposed. */
  constructor(pool: PagePool, tokens: readonly number[], live: Set<PagedSequence>) {
    this.#pool = pool;
    this.#pages = pool.holdStart(tokens);
    this.#length = this.#pages.reduce((sum, page) => sum + page.tokens.length, 0);
    this.#live = live.add(this);
  }

  get length(): number {
    return this.#length;
  }

  get tokens(): number[] {
    return this.#pages.flatMap((page) => page.tokens);
  }

  /** The length that it has reserved, up to the end of a page. */
  get room(): number {
    return (this.#pages.length + this.#promised) * PAGE_LENGTH;
  }

  reserve(length: number): boolean {
    const more = Math.max(pagesFor(length - this.room), 0);
    if (!this.#live.has(this) || !this.#pool.promise(more)) return false;
    this.#promised += more;
    return true;
  }

  /** The places of the pages for so many tokens, which are within its room. */
  placesFor(length: number): number[] {
    const count = pagesFor(length);
    for (; this.#pages.length < count; this.#promised--) {
      this.#pages.push(this.#pool.add(this.#pages.at(-1)));
    }
    return this.#pages.slice(0, count).map(({ index }) => index);
  }

  /** Notes that the cache now has these too. */
  append(tokens: readonly number[]): void {
    for (const token of tokens) {
      this.#pages[Math.floor(this.#length++ / PAGE_LENGTH)]?.tokens.push(token);
    }
  }

  [Symbol.dispose](): void {
    if (this.#live.delete(this)) this.#pool.release(this.#pages, this.#promised);
  }
}
