import { type Client, createClient } from '@tensorport/core';
import { MODEL_BACKENDS } from '@tensorport/core/backend';
import { type AnyModel, type LoadModelOptions, loadModel } from '@tensorport/onnx';
import { describeModel } from '@tensorport/onnx/tools';
import type { Context } from './command.js';
import { type Failure, failureOf } from './failure.js';

/** The options of every command that loads a model. */
export interface ModelOptions extends Pick<LoadModelOptions, 'precision' | 'allowSaved'> {
  readonly backend?: string;
  readonly threads?: number;
}

/** What came of some work on one backend. */
export type Outcome<T> = { readonly backend: string } & (
  | { readonly result: T }
  | { readonly failure: Failure }
);

/** Loads a model for the length of `work`. With no backend, a saved model starts the one it is for. */
export async function withModel<T>(
  path: string,
  { backend, threads, precision, allowSaved }: ModelOptions,
  { signal, progress }: Context,
  work: (model: AnyModel) => Promise<T>,
): Promise<T> {
  progress.show(`Loading ${path}`);
  const isChosen = backend !== undefined || threads !== undefined;
  await using client: Client | undefined = isChosen
    ? await createClient(backend ?? (await backendOfSaved(path, allowSaved, signal)), {
        threads,
        signal,
      })
    : undefined;
  await using model = await loadModel<AnyModel>(path, { client, precision, allowSaved, signal });
  return await work(model);
}

/** The backend that a saved model is for. Any other name that a file gives would import a package. */
async function backendOfSaved(
  path: string,
  allowSaved: boolean | undefined,
  signal: AbortSignal,
): Promise<string | undefined> {
  if (!(allowSaved ?? path.endsWith('.tpm'))) return undefined;
  const summary = await describeModel(path, { signal });
  if (summary.kind !== 'saved-model') return undefined;
  return MODEL_BACKENDS.find((backend) => backend === summary.backend);
}

/** False for a client that runs a graph as it is, at any size. */
export function compiles({ formats }: Client): boolean {
  return !formats.includes('steps');
}

/** Does `work` on each of `chosen` in turn, or else on each installed backend that runs models. */
export async function onEachBackend<T>(
  chosen: readonly string[] | undefined,
  { signal }: Context,
  work: (backend: string) => Promise<T>,
): Promise<Outcome<T>[]> {
  const outcomes: Outcome<T>[] = [];
  for (const backend of chosen ?? MODEL_BACKENDS) {
    try {
      outcomes.push({ backend, result: await work(backend) });
    } catch (error) {
      signal.throwIfAborted();
      const failure = failureOf(error);
      if (chosen || failure.code !== 'BACKEND_NOT_INSTALLED') outcomes.push({ backend, failure });
    }
  }
  return outcomes;
}
