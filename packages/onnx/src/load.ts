import { type Client, TensorportError } from '@tensorport/core';
import { Activity, importModule, invalidArgument, paced } from '@tensorport/core/backend';
import {
  type AnyModel,
  type Container,
  defaultClient,
  isNamedSaved,
  isSavedModel,
  type Model,
  openSaved,
  type SavedSource,
  unsupported,
  type ValueSpec,
} from '@tensorport/graph';
import { evict, type OnnxFile } from '@tensorport/weights-mmap/onnx';
import type { LoadModelOptions } from './api.js';
import { evictEarly } from './early-eviction.js';
import { openModelFile } from './ort/open.js';
import { readModel } from './read/model.js';
import { embeddedIn, keepFor } from './source-files.js';

/**
 * Opens a model that has strings, sequences or maps, and gives it the type `M`.
 *
 * @example
 * ```ts
 * const model = await loadModel<AnyModel<{ label: TextTensor }>>('classifier.onnx');
 * ```
 * @public
 */
export function loadModel<M extends Model<object, never, ValueSpec> = Model>(
  source: string | URL | Uint8Array,
  options?: LoadModelOptions,
): Promise<NoInfer<M>>;
/**
 * Opens an ONNX model, or one in onnxruntime's .ort format, from a path, a `file:` URL or bytes.
 * The model keeps what it needs, so its files may change once the promise has settled. From a name
 * that ends in `.tpm` it also opens what `model.save` wrote, which may hold machine code.
 * Bytes are copied in slices: leave them unchanged until the promise settles.
 *
 * @example
 * ```ts
 * const model = await loadModel('model.onnx');
 * const outputs = await model.run({ x: hostTensor('float32', [1, 2], [3, 4]) });
 * ```
 * @public
 */
export function loadModel(
  source: string | URL | Uint8Array,
  options?: LoadModelOptions,
): Promise<Model>;
export function loadModel(
  source: string | URL | Uint8Array,
  options?: LoadModelOptions,
): Promise<AnyModel> {
  return new Activity('model').perform(options, async () => {
    checkOptions(options ?? {});
    const file = await openModelFile(source, options);
    try {
      if (isSavedModel(file)) {
        const openSource = (
          container: Container,
          source: SavedSource,
          client: Client,
        ): Promise<AnyModel> =>
          openOnnx(embeddedIn(file, container, source), {
            ...options,
            client,
            precision: source.precision,
          });
        if (!(options?.allowSaved ?? isNamedSaved(file.name))) throw savedNotAllowed(file.name);
        return await openSaved(file, { evict, openSource }, options);
      }
      return await openOnnx(file, options);
    } catch (error) {
      using failed = file;
      failed.checkUnchanged();
      throw error;
    }
  });
}

/** The model takes over `file`. */
async function openOnnx(file: OnnxFile, options: LoadModelOptions | undefined): Promise<AnyModel> {
  // The runtime starts on other threads meanwhile, but a bad file is the first thing to report.
  if (!options?.client) defaultClient().catch(() => {});
  const contents = await readModel(file);
  const client = options?.client ?? (await defaultClient());
  const isHandedOver = client.formats.includes('onnx');
  if (isHandedOver && options?.seed !== undefined) {
    throw unsupported(`a seed on the ${client.backend} client, which runs the file itself,`);
  }
  // The operators are most of this package. They load while other threads read the weights, and a
  // compiled model starts without them.
  const keeping = isHandedOver ? undefined : keepFor(client, file, contents);
  const importing = importModule('the tracer', () => import('./open-graph.js'));
  importing.catch(() => {});
  const files = await keeping;
  await paced(evictEarly(contents.graph, client), options?.signal);
  return (await importing).openGraph({ file, contents, files }, client, options);
}

function checkOptions({
  client,
  seed = 0,
  precision = 'float32',
  queueLimit = 1,
  allowSaved = true,
}: LoadModelOptions): void {
  if (client !== undefined) checkClient(client);
  if (!Number.isSafeInteger(seed)) throw invalidArgument('seed', 'an integer', seed);
  if (precision !== 'float32' && precision !== 'bfloat16') {
    throw invalidArgument('precision', 'float32 or bfloat16', precision);
  }
  if (!Number.isSafeInteger(queueLimit) || queueLimit < 1) {
    throw invalidArgument('queueLimit', 'an integer from 1 up', queueLimit);
  }
  if (typeof allowSaved !== 'boolean') throw invalidArgument('allowSaved', 'a boolean', allowSaved);
}

function savedNotAllowed(name: string): TensorportError {
  const detail = `${name} must be ONNX, but is a saved model, which may hold machine code.`;
  return new TensorportError('BAD_FILE', detail, {
    fix: 'Pass the ONNX file. If you trust this one, end its name in .tpm, or give loadModel allowSaved: true (the command: --allow-saved).',
  });
}

function checkClient(client: Client): void {
  if (!Array.isArray(client?.formats)) throw invalidArgument('client', 'a Client', client);
  client.devices[0]?.memoryStats();
  if (!['steps', 'stablehlo', 'onnx'].some((format) => client.formats.includes(format))) {
    throw new TensorportError('UNSUPPORTED', `the ${client.backend} client cannot run a model.`, {
      fix: 'Use one that takes steps, StableHLO or ONNX, such as cpu.',
    });
  }
}
