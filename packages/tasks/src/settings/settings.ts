// What a model's small files say, whichever its task.

import { join } from 'node:path';
import { TensorportError } from '@tensorport/core';
import { quote } from '@tensorport/core/backend';
import { damaged, readOptionalJson } from '@tensorport/llm/tools';
import * as v from 'valibot';
import { MAX_SETTINGS_BYTES, type Module, readModules } from './modules.js';

/** Thousands of labels make it larger than the others. */
const MAX_CONFIG_BYTES = 16 << 20;
/** Early releases named the Transformer's settings for its architecture. */
const FAMILIES = ['bert', 'roberta', 'distilbert', 'camembert', 'albert', 'xlm-roberta', 'xlnet'];

const Text = v.nullish(v.string());
const Count = v.pipe(v.number(), v.safeInteger(), v.minValue(1));

const Config = v.object({
  architectures: v.nullish(v.array(v.string())),
  vocab_size: v.nullish(Count),
  // XLNet's is -1.
  max_position_embeddings: v.fallback(v.nullish(Count), null),
  id2label: v.nullish(
    v.record(v.string(), v.pipe(v.union([v.string(), v.number()]), v.transform(String))),
  ),
  problem_type: Text,
  sentence_transformers: v.nullish(v.object({ activation_fn: Text })),
  sbert_ce_default_activation_function: Text,
});
const Transformer = v.object({
  max_seq_length: v.nullish(Count),
  do_lower_case: v.nullish(v.boolean()),
  modality_config: v.nullish(v.object({ message: v.optional(v.unknown()) })),
});
const Library = v.object({
  prompts: v.nullish(v.record(v.string(), v.nullable(v.string(), ''))),
  default_prompt_name: Text,
  activation_fn: Text,
  truncate_dim: v.nullish(Count),
});

export interface Settings {
  readonly folder: string;
  readonly modules: readonly Module[] | undefined;
  /** Whether it ends in a head that scores labels, if its files say. */
  readonly hasHead: boolean | undefined;
  readonly vocabularySize: number | undefined;
  readonly positions: number | undefined;
  readonly maxLength: number | undefined;
  readonly lowercases: boolean;
  readonly prompts: Readonly<Record<string, string>>;
  readonly defaultPrompt: string;
  /** How many of a finished vector's numbers are kept. */
  readonly dimensions: number | undefined;
  readonly labels: Readonly<Record<string, string>>;
  readonly problem: string | undefined;
  /** The class of PyTorch that turns a cross-encoder's logit into its score. */
  readonly activation: string | undefined;
}

export async function readSettings(folder: string): Promise<Settings> {
  const libraryPath = join(folder, 'config_sentence_transformers.json');
  const [config = {}, library = {}, modules] = await Promise.all([
    readOptionalJson(join(folder, 'config.json'), Config, MAX_CONFIG_BYTES),
    readOptionalJson(libraryPath, Library, MAX_SETTINGS_BYTES),
    readModules(folder),
  ]);
  const transformer = await readTransformer(folder);
  const prompts = Object.freeze({ ...library.prompts });
  const { default_prompt_name: name } = library;
  if (name && !Object.hasOwn(prompts, name))
    throw damaged(libraryPath, `it has no prompt ${quote(name)}`);
  const isPooled = modules?.some(({ kind }) => kind === 'Pooling');
  const activation =
    library.activation_fn ??
    config.sentence_transformers?.activation_fn ??
    config.sbert_ce_default_activation_function;
  return {
    folder,
    modules,
    hasHead: isPooled ? false : config.architectures?.[0]?.endsWith('ForSequenceClassification'),
    vocabularySize: config.vocab_size ?? undefined,
    positions: config.max_position_embeddings ?? undefined,
    maxLength: transformer.max_seq_length ?? undefined,
    lowercases: transformer.do_lower_case ?? false,
    prompts,
    defaultPrompt: name ? (prompts[name] as string) : '',
    dimensions: library.truncate_dim ?? undefined,
    labels: config.id2label ?? {},
    problem: config.problem_type ?? undefined,
    activation: activation ?? undefined,
  };
}

async function readTransformer(folder: string): Promise<v.InferOutput<typeof Transformer>> {
  for (const family of FAMILIES) {
    const path = join(folder, `sentence_${family}_config.json`);
    const found = await readOptionalJson(path, Transformer, MAX_SETTINGS_BYTES);
    if (found?.modality_config?.message) {
      throw new TensorportError('UNSUPPORTED', `${path} has texts go through a chat template.`);
    }
    if (found) return found;
  }
  return {};
}
