import type { Sizes } from '../ir/scope.js';
import type { Lowered } from '../passes/lower.js';
import { fits, type Layout } from './layout.js';
import type { Sizing } from './sizing.js';
import { StoredSizes } from './stored-sizes.js';
import { Streak } from './streak.js';

/** What is known of one program's variants. */
export class VariantSet {
  readonly storedSizes: StoredSizes;
  /** Of calls with the same sizes. */
  readonly streak = new Streak();
  /** Those that may be in the cache, by their own keys. */
  readonly #layouts = new Map<string, Layout>();
  readonly #id: number;
  readonly #stateOf: (key: string) => 'ready' | 'compiling' | undefined;

  /** `id` sets its keys apart from other sets'. `stateOf` looks one up in the cache. */
  constructor(
    readonly program: Lowered,
    readonly sizing: Sizing,
    id: number,
    stateOf: (key: string) => 'ready' | 'compiling' | undefined,
  ) {
    this.storedSizes = new StoredSizes(program);
    this.#id = id;
    this.#stateOf = stateOf;
  }

  keyOf({ key }: Layout): string {
    return `${this.#id}:${key}`;
  }

  isReady(layout: Layout): boolean {
    return this.#stateOf(this.keyOf(layout)) === 'ready';
  }

  add(layout: Layout): void {
    this.#forgetEvicted();
    this.#layouts.set(layout.key, layout);
  }

  /** Stops offering a layout to calls that merely fit in it. */
  withdraw({ key }: Layout): void {
    this.#layouts.delete(key);
  }

  /** Those that are compiled, or are being compiled. */
  layouts(): Layout[] {
    this.#forgetEvicted();
    return [...this.#layouts.values()];
  }

  /** The one with the least work that fits. One that is being compiled beats another compile after it. */
  bestFit(sizes: Sizes): Layout | undefined {
    const fitting = this.layouts()
      .filter((layout) => !layout.requests && fits(layout, sizes))
      .map((layout) => ({ layout, work: this.sizing.work(layout, sizes) }))
      .sort((a, b) => a.work - b.work);
    return (fitting.find(({ layout }) => this.isReady(layout)) ?? fitting[0])?.layout;
  }

  #forgetEvicted(): void {
    for (const [key, layout] of this.#layouts) {
      if (!this.#stateOf(this.keyOf(layout))) this.#layouts.delete(key);
    }
  }
}
