import { type Client, type CompileOptions, type Tensor, TensorportError } from '@tensorport/core';
import { paced } from '@tensorport/core/backend';
import { ExecutableCache } from '../executor/executable-cache.js';
import type { Sizes } from '../ir/scope.js';
import type { Lowered } from '../passes/lower.js';
import { BackgroundCompiler } from './background-compiler.js';
import { Batcher } from './batcher.js';
import type { Layout } from './layout.js';
import { Sizing } from './sizing.js';
import { STEADY_CALLS } from './streak.js';
import type { Request, Variant } from './variant.js';
import { type Built, type Reason, VariantCompiler } from './variant-compiler.js';
import { VariantSet } from './variant-set.js';

/** The others come back quickly from the disk cache. */
const MAX_VARIANTS = 64;

/** A better fit is proposed only if it leaves at most this share of the work. */
const WORTHWHILE_SHARE = 0.8;

/** The layouts that suit a call: with no padding, with none of its inputs copied, and its bucket's. */
type Suited = Readonly<Record<'exact' | 'copyless' | 'wanted', Layout>>;

/** Decides which variant of a program serves each call, and which are worth compiling. */
export class Variants {
  readonly #compiler: VariantCompiler;
  readonly #sets = new WeakMap<Lowered, Promise<VariantSet>>();
  readonly #compiled = new ExecutableCache<Built & Disposable>(MAX_VARIANTS);
  readonly #background = new BackgroundCompiler((isIdle) => this.#worthCompiling(isIdle));
  readonly #batcher = new Batcher({
    run: (set, layout, requests) =>
      this.#use(set, layout, (requests[0] as Request).sizes, 'merge', undefined, (variant) =>
        variant.runMerged(requests),
      ),
    propose: ({ set, sizes }, layout, gain) => this.#propose(set, layout, sizes, 'merge', gain),
  });
  #setCount = 0;

  constructor(client: Client) {
    this.#compiler = new VariantCompiler(client);
  }

  /** Runs at once on the smallest variant that fits, and compiles first only if none does. */
  run(
    program: Lowered,
    sizes: Sizes,
    inputs: readonly Tensor[],
    signal?: AbortSignal,
  ): Promise<Tensor[]> {
    return this.#background.during(
      this.#setOf(program).then((set) => this.#run(set, { inputs, sizes }, signal)),
    );
  }

  /** Compiles the variant that suits these sizes best, and so serves their whole bucket. */
  async prepare(program: Lowered, sizes: Sizes, signal?: AbortSignal): Promise<void> {
    const set = await this.#setOf(program);
    const layout = set.sizing.layoutFor(sizes, 'bucket');
    await this.#use(set, layout, sizes, 'warm-up', signal, async () => {});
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
    const layout = (await this.#setOf(program)).sizing.layoutFor(sizes, 'tight');
    const built = await this.#compiler.build({ program, layout, sizes, reason: 'save' }, options);
    return { variant: built.variant, layout, constants: built.constants.tensors };
  }

  /** Call it once no other call is under way. */
  async dispose(): Promise<void> {
    await this.#background.dispose();
    this.#compiled.clear();
    await this.#compiler.dispose();
  }

  #setOf(program: Lowered): Promise<VariantSet> {
    const set =
      this.#sets.get(program) ??
      paced(Sizing.of(program.outputs)).then(
        (sizing) =>
          new VariantSet(program, sizing, this.#setCount++, (key) => this.#compiled.stateOf(key)),
      );
    this.#sets.set(program, set);
    return set;
  }

  #run(set: VariantSet, request: Request, signal: AbortSignal | undefined): Promise<Tensor[]> {
    const { inputs, sizes } = request;
    const wanted = set.sizing.layoutFor(sizes, 'bucket');
    const stored = set.storedSizes.count(inputs, sizes);
    const exact = set.sizing.layoutFor(sizes, 'exact', stored);
    const copyless = stored.size > 0 ? set.sizing.layoutFor(sizes, 'bucket', stored) : wanted;
    const ready = [exact, copyless, wanted].find((layout) => set.isReady(layout));
    const used = ready ?? set.bestFit(sizes) ?? wanted;
    const outputs = this.#use(set, used, sizes, 'request', signal, (variant) => {
      const runAlone = async (): Promise<Tensor[]> => {
        const start = performance.now();
        const outputs = await variant.run(inputs, sizes, signal);
        this.#learn(set, sizes, used, { exact, copyless, wanted }, performance.now() - start);
        return outputs;
      };
      return this.#batcher.run({ set, wanted, inputs, sizes, signal, runAlone });
    });
    if (ready || used.key === wanted.key) return outputs;
    // A variant for another call's sizes may be too large for memory, which is no fault of this call.
    return outputs.catch((error: unknown) => {
      if (signal?.aborted || (error instanceof TensorportError && error.code === 'DISPOSED'))
        throw error;
      set.withdraw(used);
      return this.#run(set, request, signal);
    });
  }

  /** Notes what a run would have saved on a variant that fits it better. */
  #learn(
    set: VariantSet,
    sizes: Sizes,
    used: Layout,
    { exact, copyless, wanted }: Suited,
    milliseconds: number,
  ): void {
    if (used.key === exact.key) return;
    const repeats = set.streak.count(exact.key);
    if (repeats % STEADY_CALLS === 0) this.#propose(set, exact, sizes, 'steady', Infinity);
    if (used.key === copyless.key) return;
    if (copyless.key !== wanted.key) {
      if (repeats < STEADY_CALLS) this.#propose(set, copyless, sizes, 'steady', Infinity);
      return;
    }
    const share = set.sizing.work(wanted, sizes) / set.sizing.work(used, sizes);
    if (share <= WORTHWHILE_SHARE)
      this.#propose(set, wanted, sizes, 'better-fit', milliseconds * (1 - share));
  }

  #propose(set: VariantSet, layout: Layout, sizes: Sizes, reason: Reason, gain: number): void {
    this.#background.add(set.keyOf(layout), gain, (signal) =>
      this.#use(set, layout, sizes, reason, signal, async () => {}),
    );
  }

  /** The time that a proposal must have cost. Once the cache is full, compiling it evicts another. */
  #worthCompiling(isIdle: boolean): number {
    const { lastMilliseconds } = this.#compiler;
    if (this.#compiled.isFull) return 2 * lastMilliseconds;
    return isIdle ? 0 : lastMilliseconds / 2;
  }

  #use<T>(
    set: VariantSet,
    layout: Layout,
    sizes: Sizes,
    reason: Reason,
    signal: AbortSignal | undefined,
    work: (variant: Variant) => Promise<T>,
  ): Promise<T> {
    const compile = async (cancel: AbortSignal): Promise<Built & Disposable> => {
      set.add(layout);
      const spec = { program: set.program, layout, sizes, reason };
      return disposable(await this.#compiler.build(spec, { signal: cancel }));
    };
    return this.#compiled.use(set.keyOf(layout), compile, signal, ({ variant }) => work(variant));
  }
}

function disposable({ variant, constants }: Built): Built & Disposable {
  const dispose = (): void => {
    variant[Symbol.dispose]();
    constants.release();
  };
  return { variant, constants, [Symbol.dispose]: dispose };
}
