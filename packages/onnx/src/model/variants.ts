import { channel } from 'node:diagnostics_channel';
import type { Client, CompileOptions, Tensor } from '@tensorport/core';
import { paced, Queue, type Steps } from '@tensorport/core/backend';
import { emit } from '../emit/program.js';
import { unsupported } from '../errors.js';
import type { Sizes } from '../ir/scope.js';
import { batchProgram } from '../passes/batch.js';
import type { Lowered } from '../passes/lower.js';
import type { Layout } from '../passes/pad/layout.js';
import { type Padded, padProgram } from '../passes/pad/program.js';
import { type Room, Sizing } from '../passes/pad/sizing.js';
import { Family } from './family.js';
import { Merger } from './merger.js';
import { paddingMode } from './padding-mode.js';
import { Shelf } from './shelf.js';
import { STEADY_CALLS } from './stored-sizes.js';
import { type Request, Variant } from './variant.js';
import { DeviceWeights } from './weights.js';
import { Wishes } from './wishes.js';

/** The others come back quickly from the disk cache. */
const MAX_VARIANTS = 64;

/** A better fit is wished for only if it leaves at most this share of the work. */
const WORTHWHILE_SHARE = 0.8;

const ROOMS = { auto: 'bucket', none: 'exact', high: 'forced', low: 'forced' } as const;

const variants = channel('tensorport:variant');

type Reason = 'request' | 'warm-up' | 'better-fit' | 'steady' | 'merge' | 'save';

/** A model's programs, each compiled for a few layouts. */
export class Variants {
  readonly #client: Client;
  readonly #weights: DeviceWeights;
  readonly #room: Room = ROOMS[paddingMode()];
  readonly #builds = new Queue(1);
  readonly #families = new WeakMap<Lowered, Promise<Family>>();
  readonly #shelf = new Shelf<Variant>(MAX_VARIANTS);
  readonly #wishes = new Wishes((isIdle) => this.#worthCompiling(isIdle));
  readonly #merger = new Merger({
    run: (family, layout, requests) =>
      this.#use(family, layout, (requests[0] as Request).sizes, 'merge', undefined, (variant) =>
        variant.runMerged(requests),
      ),
    wish: ({ family, sizes }, layout, gain) => this.#wish(family, layout, sizes, 'merge', gain),
  });
  #familyCount = 0;
  #compileMilliseconds = 0;

  constructor(client: Client) {
    this.#client = client;
    this.#weights = new DeviceWeights(client);
  }

  /** Runs at once on the smallest variant that fits, and compiles first only if none does. */
  run(
    program: Lowered,
    sizes: Sizes,
    inputs: readonly Tensor[],
    signal?: AbortSignal,
  ): Promise<Tensor[]> {
    const run = async (): Promise<Tensor[]> => {
      const family = await this.#familyOf(program);
      const isAdaptive = this.#room === 'bucket';
      const stored = isAdaptive ? family.storedSizes.count(inputs, sizes) : undefined;
      const exact = family.sizing.layoutFor(sizes, 'exact', stored);
      const wanted = family.sizing.layoutFor(sizes, this.#room);
      const copyless = stored?.size ? family.sizing.layoutFor(sizes, this.#room, stored) : wanted;
      const ready = [exact, copyless, wanted].find((layout) => family.isReady(layout));
      const layout = ready ?? (isAdaptive ? family.bestFit(sizes) : undefined) ?? wanted;
      return this.#use(family, layout, sizes, 'request', signal, (variant) => {
        if (!isAdaptive) return variant.run(inputs, sizes, signal);
        const runAlone = async (): Promise<Tensor[]> => {
          const start = performance.now();
          const outputs = await variant.run(inputs, sizes, signal);
          this.#learn(
            family,
            sizes,
            { used: layout, wanted, copyless, exact },
            performance.now() - start,
          );
          return outputs;
        };
        return this.#merger.run({ family, wanted, inputs, sizes, signal, runAlone });
      });
    };
    return this.#wishes.during(run());
  }

  /** Compiles the variant that suits these sizes best, and so serves their whole bucket. */
  async prepare(program: Lowered, sizes: Sizes, signal?: AbortSignal): Promise<void> {
    const family = await this.#familyOf(program);
    const layout = family.sizing.layoutFor(sizes, this.#room);
    await this.#use(family, layout, sizes, 'warm-up', signal, async () => {});
  }

  /** A variant for these sizes and all smaller ones, which the caller owns. The constants stay ours. */
  async compileLargest(
    program: Lowered,
    sizes: Sizes,
    options: CompileOptions,
  ): Promise<{ variant: Variant; layout: Layout; constants: readonly Tensor[] }> {
    const layout = (await this.#familyOf(program)).sizing.layoutFor(sizes, 'tight');
    return { layout, ...(await this.#compile(program, layout, sizes, 'save', options)) };
  }

  /** Call it once no other call is under way. */
  async dispose(): Promise<void> {
    await this.#wishes.dispose();
    this.#shelf.clear();
    await this.#builds.run(undefined, () => this.#weights.dispose());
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

  /** Notes what a run would have saved on a variant that fits it better. */
  #learn(
    family: Family,
    sizes: Sizes,
    { used, wanted, copyless, exact }: Record<'used' | 'wanted' | 'copyless' | 'exact', Layout>,
    milliseconds: number,
  ): void {
    if (used.key === exact.key) return;
    const repeats = family.countCall(exact);
    if (repeats === STEADY_CALLS) this.#wish(family, exact, sizes, 'steady', Infinity);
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
    if (this.#shelf.isFull) return 2 * this.#compileMilliseconds;
    return isIdle ? 0 : this.#compileMilliseconds / 2;
  }

  #use<T>(
    family: Family,
    layout: Layout,
    sizes: Sizes,
    reason: Reason,
    signal: AbortSignal | undefined,
    work: (variant: Variant) => Promise<T>,
  ): Promise<T> {
    const compile = async (cancel: AbortSignal): Promise<Variant> => {
      if (this.#room === 'bucket') family.add(layout);
      return (await this.#compile(family.program, layout, sizes, reason, { signal: cancel }))
        .variant;
    };
    return this.#shelf.use(family.keyOf(layout), compile, signal, work);
  }

  #compile(
    program: Lowered,
    layout: Layout,
    sizes: Sizes,
    reason: Reason,
    options: CompileOptions,
  ): Promise<{ variant: Variant; constants: readonly Tensor[] }> {
    const { signal } = options;
    return this.#builds.run(signal, async () => {
      // The text is written while other threads copy and pack the weights.
      const writing = paced(sourceFor(program, layout, sizes), signal);
      writing.catch(() => {});
      const constants = await this.#weights.materialize(program.constants);
      const start = performance.now();
      const { inputs, runtimeSizes, source } = await writing;
      const report = (error?: unknown): void => {
        const shapes = program.parameters.map(({ operation }, at) => [
          operation.name,
          inputs[at]?.shape.map(sizes.of),
        ]);
        const milliseconds = performance.now() - start;
        variants.publish({ reason, shapes: Object.fromEntries(shapes), milliseconds, error });
      };
      const executable = await this.#client
        .compile({ format: 'stablehlo', source }, { ...options, constants })
        .catch((error: unknown) => {
          if (!signal?.aborted) report(error);
          throw error;
        });
      this.#compileMilliseconds = performance.now() - start;
      report();
      const shapes = program.outputs.map(({ shape }) => shape);
      return { variant: new Variant(executable, runtimeSizes, shapes), constants };
    });
  }
}

function* sourceFor(
  program: Lowered,
  layout: Layout,
  sizes: Sizes,
): Steps<Padded & { readonly source: string }> {
  const padded = yield* programFor(program, layout, sizes);
  return { ...padded, source: yield* emit(padded.inputs, padded.outputs, sizes.of) };
}

/** The program as it is compiled for a layout. */
function* programFor(program: Lowered, layout: Layout, sizes: Sizes): Steps<Padded> {
  const padded = yield* padProgram(program, layout, sizes);
  if (!layout.requests) return padded;
  const merged = yield* batchProgram(padded, program.constants.length, layout.requests);
  if (!merged) throw unsupported('merging the requests of this program');
  return merged;
}
