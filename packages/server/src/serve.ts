import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { invalidArgument } from '@tensorport/core/backend';
import {
  type FoundModel,
  findModel,
  loadClassifier,
  loadEmbedder,
  loadGenerator,
  loadModel,
  loadReranker,
} from '@tensorport/tasks';
import type { ServedModel, ServeOptions, Server } from './api.js';
import { createServer } from './server.js';
import { checkNames } from './service.js';
import { settle } from './settings.js';

type Names = Pick<ServedModel, 'name' | 'alias'>;

/**
 * Loads models from paths or by their names on the hub, and resolves once it serves them. Closing it frees them.
 *
 * @example
 * ```ts
 * const server = await serve(['Xenova/all-MiniLM-L6-v2', './chat.gguf'], { port: 8000 });
 * process.once('SIGTERM', () => server.close());
 * ```
 * @public
 */
export async function serve(
  sources: readonly (string | URL)[],
  options: ServeOptions = {},
): Promise<Server> {
  const { client, contextLength, cacheBytes, signal, ...serverOptions } = options;
  if (!Array.isArray(sources) || sources.length === 0) {
    throw invalidArgument('sources', 'an array of one or more models', sources);
  }
  // A mistake shows before any download.
  await settle(serverOptions);
  checkNames(sources.map((source) => namesOf(source).name));

  const models: ServedModel[] = [];
  const free = async (): Promise<void> => {
    await Promise.all(models.map(({ model }) => model.dispose()));
  };
  try {
    for (const source of sources) {
      const found = await findModel(source, { signal });
      const loaded = await load(found, { client, signal }, { contextLength, cacheBytes });
      const served = { ...found, ...namesOf(source), model: loaded } as ServedModel;
      models.push(served);
      await warmUp(served, signal);
    }
    const server = await createServer(models, serverOptions);
    const close = (): Promise<void> => server.close().finally(free);
    return { ...server, close, [Symbol.asyncDispose]: close };
  } catch (error) {
    await free();
    throw error;
  }
}

function namesOf(source: string | URL): Names {
  if (typeof source !== 'string' && !(source instanceof URL)) {
    throw invalidArgument('a source', 'a string or a file: URL', source);
  }
  const given = String(source);
  const isUrl = given.startsWith('file:');
  if (!isUrl && !existsSync(given)) return { name: given };
  const name = basename(resolve(isUrl ? fileURLToPath(given) : given));
  return { name, alias: name.replace(/\.(gguf|onnx|tpm|safetensors)$/i, '') };
}

function load(
  { task, path }: FoundModel,
  options: Pick<ServeOptions, 'client' | 'signal'>,
  cache: Pick<ServeOptions, 'contextLength' | 'cacheBytes'>,
): Promise<ServedModel['model']> {
  switch (task) {
    case 'embed':
      return loadEmbedder(path, options);
    case 'rerank':
      return loadReranker(path, options);
    case 'classify':
      return loadClassifier(path, options);
    case 'generate':
      // The server keeps the count of the queue.
      return loadGenerator(path, { ...options, ...cache, queueLimit: Number.MAX_SAFE_INTEGER });
    case 'tensors':
      return loadModel(path, options);
  }
}

/** The first run packs weights. A model that cannot run then fails at the start, and no request waits for it. */
async function warmUp(
  { task, model }: ServedModel,
  signal: AbortSignal | undefined,
): Promise<void> {
  if (task === 'embed') await model.embed(['a'], { signal });
  if (task === 'rerank') await model.rerank('a', ['a'], { signal });
  if (task === 'classify') await model.classify(['a'], { signal });
  if (task === 'generate') await model.generate([0], { maxTokens: 1, signal }).result;
}
