import { Activity, Queue, quote } from '@tensorport/core/backend';
import {
  type Feed as AnyFeed,
  type AnyModel,
  isNumeric,
  loadModel,
  type ModelValue,
} from '@tensorport/onnx';
import { inferOutputsSync } from '@tensorport/onnx/tools';
import type {
  InferenceSession,
  InferenceSessionHandler,
  SessionHandler,
  Tensor,
} from 'onnxruntime-common';
import { externalDataOf } from './external-data.js';
import { KeptFeeds } from './kept-feeds.js';
import { metadataOf } from './metadata.js';
import { writeOptimized } from './optimized-file.js';
import { checkRunOptions, checkSessionOptions, threadsOf } from './options.js';
import { feedFor } from './other-values.js';
import { noteFed, Outputs } from './outputs.js';
import { ProfileFile } from './profile-file.js';
import { connectFirst } from './providers.js';
import type { Realm } from './realm.js';
import { nativeOf } from './resident.js';
import type { ClientShare } from './shared-clients.js';
import { type Feed, hostTensorOf } from './tensors.js';

/** onnxruntime-node has no limit on the runs that wait. */
const QUEUE_LIMIT = Number.MAX_SAFE_INTEGER;
/** The others wait here, where each takes little more heap than one that waits in onnxruntime-node. */
const MOST_IN_MODEL = 512;

/** What stands behind an `InferenceSession`, which has sorted out the overloads of each call. */
export class Session implements InferenceSessionHandler {
  readonly inputNames: readonly string[];
  readonly outputNames: readonly string[];
  readonly inputMetadata: readonly InferenceSession.ValueMetadata[];
  readonly outputMetadata: readonly InferenceSession.ValueMetadata[];
  readonly #model: AnyModel;
  /** Whether its inputs are all tensors of numbers. */
  readonly #isNumeric: boolean;
  readonly #outputs: Outputs;
  readonly #activity = new Activity('session');
  readonly #inModel = new Queue(MOST_IN_MODEL);
  #profiling: ProfileFile | undefined;

  static async open(
    realm: Realm,
    source: string | Uint8Array,
    providers: readonly InferenceSession.ExecutionProviderOption[],
    options: InferenceSession.SessionOptions,
  ): Promise<Session> {
    checkSessionOptions(options);
    const externalData = await externalDataOf(options.externalData ?? []);
    const share = await connectFirst(providers, threadsOf(options));
    let model: AnyModel | undefined;
    try {
      model = await loadModel<AnyModel>(source, {
        client: share.client,
        externalData,
        queueLimit: QUEUE_LIMIT,
        // A program written for onnxruntime takes a model for data, and a saved one is machine code.
        allowSaved: false,
        looseScalars: true,
      });
      await writeOptimized(source, options, externalData);
      const session = new Session(realm, model, share);
      const { enableProfiling, profileFilePrefix = 'onnxruntime_profile' } = options;
      if (enableProfiling) session.#profiling = new ProfileFile(profileFilePrefix);
      return session;
    } catch (error) {
      await model?.dispose();
      await share.release();
      throw error;
    }
  }

  private constructor(realm: Realm, model: AnyModel, share: ClientShare) {
    this.#model = model;
    this.#isNumeric = model.inputs.every(isNumeric);
    this.#outputs = new Outputs(realm, share, model.inputs.filter(isNumeric));
    this.inputMetadata = model.inputs.map(metadataOf);
    this.outputMetadata = model.outputs.map(metadataOf);
    this.inputNames = model.inputs.map(({ name }) => name);
    this.outputNames = model.outputs.map(({ name }) => name);
  }

  run(
    feeds: SessionHandler.FeedsType,
    fetches: SessionHandler.FetchesType,
    options: InferenceSession.RunOptions,
  ): Promise<SessionHandler.ReturnType> {
    return this.#activity.perform(undefined, () => {
      checkRunOptions(options);
      // Only numbers can wait here, so any other run waits in the model, which copies its feeds.
      if (!this.#isNumeric) return this.#runNow(this.#otherInputsFrom(feeds), fetches);
      const inputs = this.#inputsFrom(feeds);
      const given = this.#inModel.hasRoom ? inputs : new KeptFeeds(inputs, this.inputNames);
      return this.#inModel.run(undefined, () => this.#runNow(given, fetches));
    });
  }

  /** `outputMetadata` with the sizes that the graph decides, which takes a while. */
  inferOutputMetadata(): InferenceSession.ValueMetadata[] {
    return inferOutputsSync(this.#model).map(metadataOf);
  }

  startProfiling(): void {}

  endProfiling(): void {
    this.#activity.check();
    this.#writeProfile();
  }

  async dispose(): Promise<void> {
    // In onnxruntime-node a second release is an error.
    this.#activity.check();
    await this.#activity.close(async () => {
      await this.#model.dispose();
      await this.#outputs.close();
      this.#writeProfile();
    });
  }

  #writeProfile(): void {
    const profiling = this.#profiling;
    this.#profiling = undefined;
    profiling?.end();
  }

  async #runNow(
    given: readonly AnyFeed[] | KeptFeeds,
    fetches: SessionHandler.FetchesType,
  ): Promise<SessionHandler.ReturnType> {
    const inputs = given instanceof KeptFeeds ? given.take() : given;
    const feeds = recordOf(this.inputNames, inputs);
    const names = this.outputNames.filter((name) => Object.hasOwn(fetches, name));
    const donate = given instanceof KeptFeeds ? given.natives : undefined;
    const run = (): ReturnType<AnyModel['run']> =>
      this.#model.run(feeds, { outputs: names, donate });
    using outputs = await (this.#profiling?.profile.record(run) ?? run());
    const tensors = names.map((name) =>
      this.#outputs.tensorFor(name, outputs[name] as ModelValue, fetches[name]),
    );
    // Waiting for one alone takes a brief run far less time.
    const all =
      tensors.length === 1 ? [await (tensors[0] as Promise<Tensor>)] : await Promise.all(tensors);
    return recordOf(names, all);
  }

  /** As in onnxruntime-node, a feed that is not among `inputNames` is ignored. */
  #inputsFrom(feeds: SessionHandler.FeedsType): Feed[] {
    return this.inputNames.map((name) => this.#feedOf(feeds[name] as Tensor, name));
  }

  #otherInputsFrom(feeds: SessionHandler.FeedsType): AnyFeed[] {
    return this.#model.inputs.map((spec) =>
      feedFor(spec, feeds[spec.name], `input ${quote(spec.name)}`),
    );
  }

  #feedOf(tensor: Tensor, name: string): Feed {
    const native = nativeOf(tensor);
    if (native?.device.client === this.#model.client) return native;
    noteFed(tensor);
    return hostTensorOf(tensor, `input ${quote(name)}`);
  }
}

/** Several times as fast as `Object.fromEntries`, which alone can make a property named `__proto__`. */
function recordOf<T>(names: readonly string[], values: readonly T[]): Record<string, T> {
  if (names.includes('__proto__')) {
    return Object.fromEntries(names.map((name, at) => [name, values[at] as T]));
  }
  const record: Record<string, T> = {};
  for (let at = 0; at < names.length; at++) record[names[at] as string] = values[at] as T;
  return record;
}
