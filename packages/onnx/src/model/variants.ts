import { type Client, type CompileOptions, type Tensor, TensorportError } from '@tensorport/core';
import { paced } from '@tensorport/core/backend';
import type { Sizes } from '../ir/scope.js';
import type { Lowered } from '../passes/lower.js';
import type { Layout } from '../passes/pad/layout.js';
import { type Room, Sizing } from '../passes/pad/sizing.js';
import { Builder, type Built, type Reason } from './builder.js';
import { Family } from './family.js';
import { Merger } from './merger.js';
import { paddingMode } from './padding-mode.js';
import { Shelf } from './shelf.js';
import { STEADY_CALLS } from './streak.js';
import type { Request, Variant } from './variant.js';
import { Wishes } from './wishes.js';

/** The others come back quickly from the disk cache. */
const MAX_VARIANTS = 64;

/** A better fit is wished for only if it leaves at most this share of the work. */
const WORTHWHILE_SHARE = 0.8;

const ROOMS = { auto: 'bucket', none: 'exact', high: 'forced', low: 'forced' } as const;

/** The layouts that suit a call: with no padding, with none of its inputs copied, and its bucket's. */
type Suited = Readonly<Record<'exact' | 'copyless' | 'wanted', Layout>>;

/** Decides which variant of a program serves each call, and which are worth compiling. */
export class Variants {
  readonly #builder: Builder;
  readonly #room: Room = ROOMS[paddingMode()];
  readonly #families = new WeakMap<Lowered, Promise<Family>>();
  readonly #shelf = new Shelf<Built & Disposable>(MAX_VARIANTS);
  readonly #wishes = new Wishes((isIdle) => this.#worthCompiling(isIdle));
  readonly #merger = new Merger({
    run: (family, layout, requests) =>
      this.#use(family, layout, (requests[0] as Request).sizes, 'merge', undefined, (variant) =>
        variant.runMerged(requests),
      ),
    wish: ({ family, sizes }, layout, gain) => this.#wish(family, layout, sizes, 'merge', gain),
  });
  #familyCount = 0;

  constructor(client: Client) {
    this.#builder = new Builder(client);
  }

  /** Runs at once on the smallest variant that fits, and compiles first only if none does. */
  run(
    program: Lowered,
    sizes: Sizes,
    inputs: readonly Tensor[],
    signal?: AbortSignal,
  ): Promise<Tensor[]> {
    return this.#wishes.during(
      this.#familyOf(program).then((family) => this.#run(family, { inputs, sizes }, signal)),
    );
  }

  /** Compiles the variant that suits these sizes best, and so serves their whole bucket. */
  async prepare(program: Lowered, sizes: Sizes, signal?: AbortSignal): Promise<void> {
    const family = await this.#familyOf(program);
    const layout = family.sizing.layoutFor(sizes, this.#room);
    await this.#use(family, layout, sizes, 'warm-up', signal, async () => {});
  }

  /**
   * A variant for these sizes and all smaller ones, which the caller owns. The constants last until
   * `dispose`.
   */
  async compileLargest(
    program: Lowered,
    sizes: Sizes,
    options: CompileOptions,
  ): Promise<{ variant: Variant; layout: Layout; constants: readonly Tensor[] }> {
    const layout = (await this.#familyOf(program)).sizing.layoutFor(sizes, 'tight');
    const built = await this.#builder.build({ program, layout, sizes, reason: 'save' }, options);
    return { variant: built.variant, layout, constants: built.constants.tensors };
  }

  /** Call it once no other call is under way. */
  async dispose(): Promise<void> {
    await this.#wishes.dispose();
    this.#shelf.clear();
    await this.#builder.dispose();
  }

  #familyOf(program: Lowered): Promise<Family> {
    const family =
      this.#families.get(program) ??
      paced(Sizing.of(program.outputs)).then(
        (sizing) =>
          new Family(program, sizing, this.#familyCount++, (key) => this.#shelf.stateOf(key)),
      );
    this.#families.set(program, family);
    return family;
  }

  #run(family: Family, request: Request, signal: AbortSignal | undefined): Promise<Tensor[]> {
    const { inputs, sizes } = request;
    const wanted = family.sizing.layoutFor(sizes, this.#room);
    if (this.#room !== 'bucket') {
      return this.#use(family, wanted, sizes, 'request', signal, (variant) =>
        variant.run(inputs, sizes, signal),
      );
    }
    const stored = family.storedSizes.count(inputs, sizes);
    const exact = family.sizing.layoutFor(sizes, 'exact', stored);
    const copyless = stored.size > 0 ? family.sizing.layoutFor(sizes, 'bucket', stored) : wanted;
    const ready = [exact, copyless, wanted].find((layout) => family.isReady(layout));
    const used = ready ?? family.bestFit(sizes) ?? wanted;
    const outputs = this.#use(family, used, sizes, 'request', signal, (variant) => {
      const runAlone = async (): Promise<Tensor[]> => {
        const start = performance.now();
        const outputs = await variant.run(inputs, sizes, signal);
        this.#learn(family, sizes, used, { exact, copyless, wanted }, performance.now() - start);
        return outputs;
      };
      return this.#merger.run({ family, wanted, inputs, sizes, signal, runAlone });
    });
    if (ready || used.key === wanted.key) return outputs;
    // A variant for another call's sizes may be too large for memory, which is no fault of this call.
    return outputs.catch((error: unknown) => {
      if (signal?.aborted || (error instanceof TensorportError && error.code === 'DISPOSED'))
        throw error;
      family.withdraw(used);
      return this.#run(family, request, signal);
    });
  }

  /** Notes what a run would have saved on a variant that fits it better. */
  #learn(
    family: Family,
    sizes: Sizes,
    used: Layout,
    { exact, copyless, wanted }: Suited,
    milliseconds: number,
  ): void {
    if (used.key === exact.key) return;
    const repeats = family.streak.count(exact.key);
    if (repeats % STEADY_CALLS === 0) this.#wish(family, exact, sizes, 'steady', Infinity);
    if (used.key === copyless.key) return;
    if (copyless.key !== wanted.key) {
      if (repeats < STEADY_CALLS) this.#wish(family, copyless, sizes, 'steady', Infinity);
      return;
    }
    const share = family.sizing.work(wanted, sizes) / family.sizing.work(used, sizes);
    if (share <= WORTHWHILE_SHARE)
      this.#wish(family, wanted, sizes, 'better-fit', milliseconds * (1 - share));
  }

  #wish(family: Family, layout: Layout, sizes: Sizes, reason: Reason, gain: number): void {
    this.#wishes.add(family.keyOf(layout), gain, (signal) =>
      this.#use(family, layout, sizes, reason, signal, async () => {}),
    );
  }

  /** The time that a wish must have cost. Once the shelf is full, granting it evicts another. */
  #worthCompiling(isIdle: boolean): number {
    const { lastMilliseconds } = this.#builder;
    if (this.#shelf.isFull) return 2 * lastMilliseconds;
    return isIdle ? 0 : lastMilliseconds / 2;
  }

  #use<T>(
    family: Family,
    layout: Layout,
    sizes: Sizes,
    reason: Reason,
    signal: AbortSignal | undefined,
    work: (variant: Variant) => Promise<T>,
  ): Promise<T> {
    const compile = async (cancel: AbortSignal): Promise<Built & Disposable> => {
      family.add(layout);
      const order = { program: family.program, layout, sizes, reason };
      return shelved(await this.#builder.build(order, { signal: cancel }));
    };
    return this.#shelf.use(family.keyOf(layout), compile, signal, ({ variant }) => work(variant));
  }
}

function shelved({ variant, constants }: Built): Built & Disposable {
  const dispose = (): void => {
    variant[Symbol.dispose]();
    constants.release();
  };
  return { variant, constants, [Symbol.dispose]: dispose };
}
