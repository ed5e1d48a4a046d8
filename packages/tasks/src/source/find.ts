// What a model is for, as its own files tell it.

import type { FoundModel, SourceOptions, Task } from '../api.js';
import type { LocalModel } from '../local-model.js';
import { filesIn, firstOf, readJson } from './files.js';
import { resolveModel } from './resolve.js';

const TOKENIZERS = ['tokenizer.json', 'vocab.json', 'vocab.txt'];
const TEXT_INPUTS = ['input_ids', 'attention_mask', 'token_type_ids', 'position_ids'];
const PAST = /^past(_key_values)?[._]/;
const CLASSIFYING = /ForSequenceClassification$/;
const GENERATING = /(ForCausalLM|LMHeadModel)$/;

type Config = Record<string, unknown>;

/**
 * Downloads a model if it is a name on the hub, and says which loader it is for.
 *
 * @example
 * ```ts
 * const { task, path } = await findModel('cross-encoder/ms-marco-MiniLM-L6-v2'); // 'rerank'
 * ```
 * @public
 */
export async function findModel(
  source: string | URL,
  options?: SourceOptions,
): Promise<FoundModel> {
  const model = await resolveModel(source, 'any', options);
  const { file, folder } = model;
  const isGraph = file !== undefined && !(await isGguf(file));
  const task = await taskOf(model, isGraph, options?.signal);
  return { task, path: file ?? folder, onnx: isGraph ? file : undefined };
}

async function taskOf(
  { file, folder }: LocalModel,
  isGraph: boolean,
  signal?: AbortSignal,
): Promise<Task> {
  const files = filesIn(folder);
  const modules = Object.values(await readJson(files, 'modules.json'));
  const pools = modules.some((module) => /Pooling$/.test(Object(module).type));
  if (file === undefined) return taskOfConfig(await readJson(files, 'config.json'), pools);
  if (!isGraph) return pools ? 'embed' : 'generate';
  if (!(await firstOf(files, TOKENIZERS))) return 'tensors';
  return taskOfGraph(file, await readJson(files, 'config.json'), pools, signal);
}

function taskOfConfig(config: Config, pools: boolean): Task {
  if (pools) return 'embed';
  if (hasHead(config, CLASSIFYING)) return taskOfLabels(labelCount(config));
  return hasHead(config, GENERATING) ? 'generate' : 'embed';
}

/** The settings may be those of another file in the folder, so the graph has the last word. */
async function taskOfGraph(
  file: string,
  config: Config,
  pools: boolean,
  signal?: AbortSignal,
): Promise<Task> {
  const { describeModel } = await import('@tensorport/onnx/tools');
  const { kind, inputs, outputs } = await describeModel(file, { signal });
  const names = inputs.filter(({ optional }) => !optional).map(({ name }) => name);
  if (kind !== 'onnx' || !names.includes('input_ids') || config.is_encoder_decoder)
    return 'tensors';
  const logits = outputs.find(({ name }) => name === 'logits');
  const hasPast = names.some((name) => PAST.test(name));
  const hasStates = outputs.some(({ name }) => /hidden_state|embed/.test(name));
  if (logits && hasPast && !(pools && hasStates)) return 'generate';
  if (!names.every((name) => TEXT_INPUTS.includes(name) || PAST.test(name))) return 'tensors';
  if (!logits || (pools && hasStates)) {
    return pools || hasStates || (outputs[0]?.shape?.length ?? 0) === 3 ? 'embed' : 'tensors';
  }
  const [, labels, ...rest] = logits.shape ?? [];
  if (rest.length > 0 || (labels === undefined && !hasHead(config, CLASSIFYING))) return 'tensors';
  return taskOfLabels(typeof labels === 'number' ? labels : labelCount(config));
}

function hasHead({ architectures }: Config, head: RegExp): boolean {
  return Array.isArray(architectures) && architectures.some((name) => head.test(name));
}

/** transformers leaves out its default, which is two. */
function labelCount({ id2label, num_labels }: Config): number {
  return id2label ? Object.keys(id2label).length : Number(num_labels ?? 2);
}

function taskOfLabels(count: number): Task {
  return count === 1 ? 'rerank' : 'classify';
}

/** By its first bytes, since some stores name a file by its hash. */
async function isGguf(path: string): Promise<boolean> {
  if (/\.(gguf|onnx|ort|tpm)$/i.test(path)) return /\.gguf$/i.test(path);
  const { WeightsContext } = await import('@tensorport/weights-mmap');
  using files = new WeightsContext();
  const mapping = await files.map(path);
  const head = mapping.bytes({ byteLength: Math.min(mapping.byteLength, 4) });
  return Buffer.from(head).toString('latin1') === 'GGUF';
}
