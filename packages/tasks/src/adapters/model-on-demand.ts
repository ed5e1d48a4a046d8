import { Activity, invalidArgument } from '@tensorport/core/backend';

/** A model that the caller has loaded, or one that its first use loads. */
export class ModelOnDemand<Model extends AsyncDisposable> {
  /** What it is called in another library's results and logs. */
  readonly name: string;
  readonly #activity = new Activity('model');
  readonly #get: () => Promise<Model>;
  #own: Promise<Model> | undefined;

  constructor(model: Model | string | URL, load: (source: string | URL) => Promise<Model>) {
    if (typeof model === 'string' || model instanceof URL) {
      this.name = String(model);
      this.#get = () => {
        this.#own ??= load(model).catch((error: unknown) => {
          // A download that failed may work at the next call.
          this.#own = undefined;
          throw error;
        });
        return this.#own;
      };
    } else if (Symbol.asyncDispose in Object(model)) {
      this.name = 'loaded';
      this.#get = async () => model;
    } else {
      throw invalidArgument('model', 'a name, a path, or what a loader resolves to', model);
    }
  }

  /** An abort rejects at once, and leaves the loading to go on for other calls. */
  use<T>(signal: AbortSignal | undefined, work: (model: Model) => Promise<T>): Promise<T> {
    return this.#activity.perform({ signal }, () => this.#get().then(work));
  }

  /** A model that was given is the caller's to dispose. */
  dispose(): Promise<void> {
    return this.#activity.close(async () => (await this.#own)?.[Symbol.asyncDispose]());
  }
}
