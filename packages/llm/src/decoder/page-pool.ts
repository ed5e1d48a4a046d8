// Which page of the cache holds which tokens. Pages form a tree, in which each path spells the start of a sequence.

import { PAGE_LENGTH } from '@tensorport/graph/ir';

export interface Page {
  /** Its place in the cache. */
  readonly index: number;
  /** Those whose keys and values it holds. Only a full page has children, or several holders. */
  readonly tokens: number[];
  readonly parent: Page | undefined;
  readonly children: Set<Page>;
  holderCount: number;
}

/** The pages that some tokens take. */
export function pagesFor(length: number): number {
  return Math.ceil(length / PAGE_LENGTH);
}

export class PagePool {
  readonly #capacity: number;
  readonly #roots = new Set<Page>();
  /** Those that nothing holds, from the least recently used. Each comes before its parent. */
  readonly #idle = new Set<Page>();
  /** Places that have been used, and so are resident, but have no page. */
  readonly #vacant: number[] = [];
  /** By the place of a page, the place that it is still to be copied from. */
  readonly #copies = new Map<number, number>();
  #extent = 0;
  #promised = 0;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  /** No place from this one on has ever been used. */
  get extent(): number {
    return this.#extent;
  }

  /** The pages that are held or promised. */
  get usedCount(): number {
    return this.#extent - this.#vacant.length - this.#idle.size + this.#promised;
  }

  /** Holds the pages of the longest start of `tokens` that it knows. If the last is not full, nothing else holds it. */
  holdStart(tokens: readonly number[]): Page[] {
    const { page: last, length } = this.#longestMatch(tokens);
    const path: Page[] = [];
    for (let page = last; page; page = page.parent) path.push(page);
    const held: Page[] = [];
    for (const page of path.reverse()) {
      const isShared = page !== last || length === PAGE_LENGTH;
      if (!(isShared && page.holderCount > 0) && !this.#hasRoom(1)) break;
      const isContinued = page.holderCount === 0 && page.tokens.length === length;
      held.push(isShared || isContinued ? this.#hold(page) : this.#copy(page, length));
    }
    return held;
  }

  /** Sets pages aside, if so many are left. Which they are is settled by `add`, so nothing is evicted yet. */
  promise(count: number): boolean {
    if (!this.#hasRoom(count)) return false;
    this.#promised += count;
    return true;
  }

  /** Holds an empty page that was promised. */
  add(parent: Page | undefined): Page {
    this.#promised--;
    return this.#make(parent, []);
  }

  /** Lets go of a sequence's pages, and of those that it was still promised. */
  release(pages: readonly Page[], promised: number): void {
    this.#promised -= promised;
    for (const page of pages.toReversed()) {
      if (--page.holderCount > 0) continue;
      if (page.tokens.length > 0 && !this.#copies.has(page.index)) this.#idle.add(page);
      else this.#remove(page);
    }
  }

  /** The copies that must be made, all at once, before any page is written to. */
  takeCopies(): { sources: number[]; targets: number[] } {
    const copies = { sources: [...this.#copies.values()], targets: [...this.#copies.keys()] };
    this.#copies.clear();
    return copies;
  }

  evictAll(): void {
    for (const page of this.#idle) this.#remove(page);
  }

  #hasRoom(count: number): boolean {
    return this.usedCount + count <= this.#capacity;
  }

  /** The page in which the match ends, and how many of its tokens match. */
  #longestMatch(tokens: readonly number[]): { page: Page | undefined; length: number } {
    let best: { page: Page | undefined; length: number } = { page: undefined, length: 0 };
    // Sequences that ran side by side leave pages that are alike, and any of them may lead on.
    let candidates = [...this.#roots];
    for (let start = 0; candidates.length > 0; start += PAGE_LENGTH) {
      const matches = candidates.map((page) => ({
        page,
        length: commonLength(page.tokens, tokens, start),
      }));
      const longest = matches.reduce((a, b) => (isBetter(b, a) ? b : a));
      if (longest.length > 0) best = longest;
      candidates = matches.flatMap(({ page, length }) =>
        length === PAGE_LENGTH ? [...page.children] : [],
      );
    }
    return best;
  }

  #hold(page: Page): Page {
    this.#idle.delete(page);
    page.holderCount++;
    return page;
  }

  /** The source may be evicted meanwhile, since its place is not written to before the copy. */
  #copy(source: Page, length: number): Page {
    const from = this.#copies.get(source.index) ?? source.index;
    const page = this.#make(source.parent, source.tokens.slice(0, length));
    this.#copies.set(page.index, from);
    return page;
  }

  #make(parent: Page | undefined, tokens: number[]): Page {
    if (this.#vacant.length === 0 && this.#extent === this.#capacity) {
      this.#remove(this.#idle.values().next().value as Page);
    }
    const index = this.#vacant.pop() ?? this.#extent++;
    const page = { index, tokens, parent, children: new Set<Page>(), holderCount: 1 };
    (parent?.children ?? this.#roots).add(page);
    return page;
  }

  #remove(page: Page): void {
    (page.parent?.children ?? this.#roots).delete(page);
    this.#idle.delete(page);
    this.#copies.delete(page.index);
    this.#vacant.push(page.index);
  }
}

interface Match {
  readonly page: Page;
  readonly length: number;
}

/** Of two that are as long, the shorter page may be continued with no copy. */
function isBetter(a: Match, b: Match): boolean {
  return a.length === b.length ? a.page.tokens.length < b.page.tokens.length : a.length > b.length;
}

function commonLength(own: readonly number[], tokens: readonly number[], start: number): number {
  const differing = own.findIndex((token, at) => token !== tokens[start + at]);
  return differing < 0 ? own.length : differing;
}
