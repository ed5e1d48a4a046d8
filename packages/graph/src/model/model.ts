import { type AbortOptions, type Client, TensorportError } from '@tensorport/core';
import {
  Activity,
  checkDonation,
  checkShape,
  checkType,
  disposeDonation,
  giveWay,
  invalidArgument,
  isTurnOver,
  pathOf,
  Queue,
} from '@tensorport/core/backend';
import type { AnyModel, ModelOptions, ModelRunOptions, SaveModelOptions, Shapes } from '../api.js';
import { quote } from '../errors.js';
import { Executor } from '../executor/executor.js';
import { Frame } from '../executor/frame.js';
import { RANDOM_KEY, RandomKeys } from '../executor/random-keys.js';
import { Texts } from '../executor/texts.js';
import type { Feed, ModelValue, ValueSpec } from '../values.js';
import { Feeds } from './feeds.js';
import { onlyDonates, Rerun } from './rerun.js';
import { resultsOf } from './results.js';
import { type HostCall, hostCallOf, Shortcut, Shortcuts } from './shortcut.js';
import { type Signature, withKeys } from './signature.js';
import type { Call, ModelSource } from './source.js';

const DEFAULT_QUEUE_LIMIT = 10_000;
/** A run under way holds some 10 KB of heap. The others wait with nothing but their inputs. */
const MOST_UNDER_WAY = 1024;
/** A burst of calls that each take longer is quicker on the client's threads. */
const MOST_UNSHARED_MS = 0.05;

/** The checks and the lifetime that every model has, however it runs. */
export class LoadedModel implements AnyModel {
  readonly client: Client;
  readonly inputs: readonly ValueSpec[];
  readonly outputs: readonly ValueSpec[];
  readonly #signature: Signature;
  readonly #source: ModelSource;
  readonly #executor: Executor;
  /** Absent if the model draws no random numbers. */
  readonly #keys: RandomKeys | undefined;
  readonly #file: Disposable;
  readonly #activity = new Activity('model');
  readonly #underWay = new Queue(MOST_UNDER_WAY);
  readonly #queueLimit: number;
  #unfinished = 0;
  readonly #shortcuts = new Shortcuts();
  #rerun: Rerun | undefined;

  /** Takes over `source`, and `file`, which the source has views of. */
  constructor(
    client: Client,
    signature: Signature,
    source: ModelSource,
    file: Disposable,
    { queueLimit = DEFAULT_QUEUE_LIMIT, seed }: ModelOptions = {},
  ) {
    this.#queueLimit = queueLimit;
    this.client = client;
    this.inputs = signature.inputs;
    this.outputs = signature.outputs;
    this.#signature = signature;
    this.#source = source;
    this.#executor = new Executor(client);
    this.#keys = source.draws ? new RandomKeys(client, seed) : undefined;
    this.#file = file;
  }

  run(
    feeds: Readonly<Record<string, Feed>>,
    options?: ModelRunOptions,
  ): Promise<Record<string, ModelValue> & Disposable> {
    const shortcut = this.#shortcuts.find(feeds, options);
    const isIdle = this.#unfinished === 0 && !this.#executor.closing.aborted;
    const start = performance.now();
    const results = isIdle && (shortcut ? shortcut.run(feeds) : this.#rerun?.run(feeds, options));
    if (results instanceof Promise)
      return this.#activity.perform(undefined, () => this.#counted(results));
    if (results) {
      const pauses = performance.now() - start > MOST_UNSHARED_MS || isTurnOver();
      return pauses ? this.#counted(giveWay().then(() => results)) : Promise.resolve(results);
    }
    const result = this.#activity.perform(options, (signal) => {
      const specs = this.#signature.specsFor(
        feeds,
        'feeds',
        (feed) => (feed as { shape?: unknown }).shape,
      );
      const outputs = this.#signature.select(options?.outputs);
      const values = specs.map(({ name }) => feeds[name]);
      checkDonation(options, values);
      this.#checkQueue();
      const accepted = new Feeds(this.client, specs, values);
      const call = shortcut ? undefined : hostCallOf(specs, feeds, options);
      const mayRerun = onlyDonates(options) && !specs.some(({ form }) => form);
      return this.#runInTurn(accepted, outputs, { call, mayRerun }, signal);
    });
    disposeDonation(options);
    return result;
  }

  warmUp(shapes: readonly Shapes[], options?: AbortOptions): Promise<void> {
    return this.#activity.perform(options, async (signal) => {
      if (!Array.isArray(shapes)) throw invalidArgument('shapes', 'an array', shapes);
      if (this.#signature.takesContainers) return;
      const calls = Array.from(shapes, (byName: Shapes) => this.#describeCall(byName, signal));
      for (const call of calls) {
        if (this.#keys) call.frame.set(RANDOM_KEY.name, RANDOM_KEY);
        await this.#executor.prepare(await this.#source.firstStage(call), call.frame, signal);
      }
    });
  }

  save(path: string | URL, options?: SaveModelOptions): Promise<void> {
    return this.#activity.perform(options, async (signal) => {
      const { shapes = [], exact: isExact = false, target } = options ?? {};
      if (!Array.isArray(shapes)) {
        throw invalidArgument('shapes', 'an array of one or more largest shapes', shapes);
      }
      if (typeof isExact !== 'boolean') throw invalidArgument('exact', 'a boolean', isExact);
      if (target !== undefined && (typeof target !== 'object' || target === null)) {
        throw invalidArgument('target', "an object, such as { cpu: 'x86-64-v3' }", target);
      }
      const calls = Array.from(shapes, (byName: Shapes) => this.#describeCall(byName, signal));
      const signature = this.#signature;
      await this.#source.save({
        path: pathOf(path, 'the path'),
        signature,
        calls,
        isExact,
        target,
        signal,
      });
    });
  }

  dispose(): Promise<void> {
    this.#executor.windDown();
    return this.#activity.close(async () => {
      await this.#source.dispose();
      this.#file[Symbol.dispose]();
    });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.dispose();
  }

  /** Calls that come meanwhile take the usual way, where they share threads and cannot keep the event loop. */
  async #counted<T>(results: Promise<T>): Promise<T> {
    this.#unfinished++;
    try {
      return await results;
    } finally {
      this.#unfinished--;
    }
  }

  #checkQueue(): void {
    if (this.#unfinished < this.#queueLimit) return;
    const detail = `the model has ${this.#unfinished} unfinished runs.`;
    throw new TensorportError('LIMIT_EXCEEDED', detail, {
      fix: 'Send fewer at once, or raise queueLimit.',
    });
  }

  /** Takes over `feeds`. */
  async #runInTurn(
    feeds: Feeds,
    outputs: Call['outputs'],
    { call, mayRerun }: { call: HostCall | undefined; mayRerun: boolean },
    signal: AbortSignal | undefined,
  ): Promise<Record<string, ModelValue> & Disposable> {
    this.#unfinished++;
    try {
      return await this.#underWay.run(signal, async () => {
        using frame = new Frame(new Texts(this.#signature.texts));
        await feeds.moveTo(frame, signal);
        if (this.#keys) await this.#keys.deal(frame);
        const stage = await this.#source.firstStage({
          inputs: feeds.specs,
          outputs: withKeys(outputs),
          frame,
          signal,
        });
        const noted = mayRerun ? feeds.specs : (call?.inputs ?? []);
        const slots = noted.map(({ name }) => [name, frame.get(name)] as const);
        const match = await this.#executor.run(stage, frame, signal);
        if (mayRerun) this.#rerun = Rerun.of(slots, outputs, match);
        if (call) {
          const read = slots.flatMap(([name, slot]) => (slot?.elements ? name : []));
          this.#shortcuts.add(Shortcut.of(call, outputs, match, read, this.#signature.texts));
        }
        return await resultsOf(outputs, frame, signal);
      });
    } finally {
      this.#unfinished--;
      // An abort may have come before their turn.
      feeds[Symbol.dispose]();
    }
  }

  #describeCall(shapes: Shapes, signal: AbortSignal | undefined): Call {
    const specs = this.#signature.specsFor(shapes, 'each of shapes', (shape) => shape);
    const frame = new Frame();
    for (const spec of specs) {
      const shape = checkShape(shapes[spec.name], `input ${quote(spec.name)}`);
      checkType(spec, { dtype: spec.dtype, shape });
      frame.set(spec.name, { dtype: spec.dtype, shape });
    }
    return { inputs: specs, outputs: withKeys(this.#signature.select(undefined)), frame, signal };
  }
}
