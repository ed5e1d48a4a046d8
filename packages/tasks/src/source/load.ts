// The loaders of onnx and llm, for a name too. Each package is imported only when it is called for.

import { importModule, signalOf } from '@tensorport/core/backend';
import type { LoadGeneratorOptions, TextGenerator } from '@tensorport/llm';
import type { AnyModel, LoadModelOptions, Model, ValueSpec } from '@tensorport/onnx';
import type { SourceOptions } from '../api.js';
import { resolveModel } from './resolve.js';

/**
 * Opens a model that has strings, sequences or maps, and gives it the type `M`.
 * @public
 */
export function loadModel<M extends Model<object, never, ValueSpec> = Model>(
  source: string | URL | Uint8Array,
  options?: LoadModelOptions & SourceOptions,
): Promise<NoInfer<M>>;
/**
 * Opens an ONNX model from a name on the hub, a folder, a file or bytes, or a saved model (`.tpm`),
 * which may hold machine code and is opened only if it is named.
 *
 * @example
 * ```ts
 * await using model = await loadModel('Xenova/all-MiniLM-L6-v2:onnx/model_quantized.onnx');
 * ```
 * @public
 */
export function loadModel(
  source: string | URL | Uint8Array,
  options?: LoadModelOptions & SourceOptions,
): Promise<Model>;
export async function loadModel(
  source: string | URL | Uint8Array,
  options?: LoadModelOptions & SourceOptions,
): Promise<AnyModel> {
  signalOf(options);
  const { revision: _revision, file: _file, ...rest } = options ?? {};
  const isNamed = typeof source === 'string' || source instanceof URL;
  const [found, onnx] = await Promise.all([
    isNamed ? resolveModel(source, 'model', options) : undefined,
    importModule('@tensorport/onnx', () => import('@tensorport/onnx')),
  ]);
  return onnx.loadModel<AnyModel>(found?.file ?? source, rest);
}

/**
 * Opens a chat model from a name on the hub, a GGUF file, a folder of safetensors or an ONNX decoder.
 *
 * @example
 * ```ts
 * await using generator = await loadGenerator('HuggingFaceTB/SmolLM2-135M-Instruct');
 * const { text } = await generator.generate([{ role: 'user', content: 'Hello' }]).result;
 * ```
 * @public
 */
export async function loadGenerator(
  source: string | URL,
  options?: LoadGeneratorOptions & SourceOptions,
): Promise<TextGenerator> {
  signalOf(options);
  const { revision: _revision, file: _file, ...rest } = options ?? {};
  const [{ file, folder }, llm] = await Promise.all([
    resolveModel(source, 'generator', options),
    importModule('@tensorport/llm', () => import('@tensorport/llm')),
  ]);
  return llm.loadGenerator(file ?? folder, rest);
}
