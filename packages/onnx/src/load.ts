import { type Client, TensorportError } from '@tensorport/core';
import { Activity, importModule, invalidArgument } from '@tensorport/core/backend';
import {
  type Container,
  defaultClient,
  isNamedSaved,
  isSavedModel,
  type Model,
  openSaved,
  type SavedSource,
} from '@tensorport/graph';
import { evict, openOnnxFile } from '@tensorport/weights-mmap/onnx';
import type { LoadModelOptions } from './api.js';

/**
 * Opens an ONNX model from a path, a `file:` URL or bytes.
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
): Promise<Model> {
  return new Activity('model').perform(options, async () => {
    checkOptions(options ?? {});
    const file = await openOnnxFile(source, options);
    try {
      if (isSavedModel(file)) {
        const openSource = async (
          container: Container,
          source: SavedSource,
          client: Client,
        ): Promise<Model> =>
          (await loadTracer()).openEmbedded(file, container, source, { ...options, client });
        if (!(options?.allowSaved ?? isNamedSaved(file.name))) throw savedNotAllowed(file.name);
        return await openSaved(file, { evict, openSource }, options);
      }
      // The runtime starts on other threads meanwhile. `openGraph` reports its failure.
      if (!options?.client) defaultClient().catch(() => {});
      return await (await loadTracer()).openGraph(file, options);
    } catch (error) {
      using failed = file;
      failed.checkUnchanged();
      throw error;
    }
  });
}

/** The tracer and the operators are most of this package, and a compiled model starts without them. */
function loadTracer(): Promise<typeof import('./open-graph.js')> {
  return importModule('the tracer', () => import('./open-graph.js'));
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
