import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { type AbortOptions, TensorportError } from '@tensorport/core';
import { fileError } from '@tensorport/core/backend';
import { openWeights, type Weights } from '@tensorport/weights-mmap';
import type { ChooseDialect, Dialect, Opened } from './checkpoint.js';
import { readConfig } from './config-file.js';
import { FLAG, OBJECT, Settings, TEXT } from './settings.js';
import { TensorFile } from './tensor-file.js';
import { type Naming, Tensors } from './tensors.js';

/** Llama's names by GGUF's, without what is before a layer's own and without `.weight`. */
const NAMES: Readonly<Record<string, readonly string[]>> = {
  token_embd: ['embed_tokens'],
  output_norm: ['norm'],
  blk: ['layers'],
  attn_norm: ['input_layernorm'],
  attn_q: ['self_attn.q_proj'],
  attn_k: ['self_attn.k_proj'],
  attn_v: ['self_attn.v_proj'],
  attn_qkv: ['self_attn.qkv_proj'],
  attn_q_norm: ['self_attn.q_norm'],
  attn_k_norm: ['self_attn.k_norm'],
  attn_output: ['self_attn.o_proj'],
  ffn_norm: ['post_attention_layernorm'],
  ffn_gate: ['mlp.gate_proj'],
  ffn_up: ['mlp.up_proj', 'mlp.gate_up_proj'],
  ffn_down: ['mlp.down_proj'],
  ffn_gate_inp: ['mlp.gate', 'block_sparse_moe.gate'],
  ffn_gate_exps: ['mlp.experts.#.gate_proj', 'block_sparse_moe.experts.#.w1'],
  ffn_up_exps: ['mlp.experts.#.up_proj', 'block_sparse_moe.experts.#.w3'],
  ffn_gate_up_exps: ['mlp.experts.gate_up_proj'],
  ffn_down_exps: [
    'mlp.experts.#.down_proj',
    'block_sparse_moe.experts.#.w2',
    'mlp.experts.down_proj',
  ],
  ffn_gate_inp_shexp: ['mlp.shared_expert_gate'],
  ffn_gate_shexp: ['mlp.shared_expert.gate_proj'],
  ffn_up_shexp: ['mlp.shared_expert.up_proj'],
  ffn_down_shexp: ['mlp.shared_expert.down_proj'],
};

/** What may come before all names but the head's. */
const PREFIXES = ['model.', 'transformer.', 'language_model.model.', 'model.language_model.', ''];
const HEADS = { output: ['lm_head.weight', 'language_model.lm_head.weight'] };
/** Tables and masks that older versions of transformers saved, and the parts that read images. */
const NEEDLESS =
  /\.rotary_emb\.inv_freq$|\.attn\.(masked_)?bias$|^(model\.)?(vision_tower|multi_modal_projector)\./;

/** Opens a Hugging Face folder: config.json, and safetensors in one file or in shards. */
export async function openFolder<D extends Dialect>(
  folder: string,
  choose: ChooseDialect<D>,
  options: AbortOptions,
): Promise<Opened<D>> {
  const path = join(folder, 'config.json');
  const config = await readConfig(path, options);
  const dialect = choose(new Settings(path, config).get('model_type', TEXT), 'folder', path);
  const settings = settingsOf(path, config, dialect);
  await checkHasSafetensors(folder);
  const weights = await openWeights(folder, options);
  return {
    format: 'folder',
    dialect,
    settings,
    tensors: new Tensors(new TensorFile(folder, weights), namingOf(weights, dialect)),
    [Symbol.dispose]: () => weights.dispose(),
  };
}

function settingsOf(
  path: string,
  config: Readonly<Record<string, unknown>>,
  { defaults, keys = {}, mayLookAhead }: Dialect,
): Settings {
  const text = new Settings(path, config).find('text_config', OBJECT);
  const values = { ...defaults, ...config, ...text };
  const respelled = Object.entries(keys).filter(([, own]) => Object.hasOwn(values, own));
  for (const [usual, own] of respelled) values[usual] = values[own];
  const spellings = new Map(respelled);
  const settings = new Settings(path, values, (key) => spellings.get(key) ?? key);
  if (settings.has('quantization_config')) {
    const fix = "Use the model's GGUF file, or its checkpoint in float16 or bfloat16.";
    throw settings.unsupported('quantization_config', fix);
  }
  const lookingAhead = mayLookAhead ? [] : ['use_bidirectional_attention'];
  for (const key of [...lookingAhead, 'add_cross_attention', 'rope_interleaved']) {
    if (settings.find(key, FLAG)) throw settings.unsupported(key);
  }
  if (settings.find('is_causal', FLAG) === false) throw settings.unsupported('is_causal');
  if (Object.keys(settings.find('per_layer_config', OBJECT) ?? {}).length > 0) {
    throw settings.unsupported('per_layer_config');
  }
  return settings;
}

async function checkHasSafetensors(folder: string): Promise<void> {
  const names = await readdir(folder).catch((cause: unknown) => {
    throw fileError(`${folder} cannot be listed`, cause);
  });
  if (names.some((name) => /\.safetensors(\.index\.json)?$/.test(name))) return;
  if (names.some((name) => /^pytorch_model.*\.bin$/.test(name))) {
    throw new TensorportError(
      'UNSUPPORTED',
      `${folder} has its weights only as PyTorch's pickle.`,
      {
        fix: 'Download model.safetensors, or write it with save_pretrained of transformers.',
      },
    );
  }
  throw new TensorportError('NOT_FOUND', `${folder} has no weights.`, {
    fix: 'Download model.safetensors, or all its shards and their index, into it.',
  });
}

function namingOf(weights: Weights, dialect: Dialect): Naming {
  const { names, prefixes = PREFIXES, isTransposed = false } = dialect;
  const heads: Dialect['heads'] = { ...HEADS, ...dialect.heads };
  const stemsOf = (name: string): readonly string[] => names?.[name] ?? NAMES[name] ?? [name];
  const ends = [...stemsOf('output_norm'), ...stemsOf('token_embd')];
  const isUsed = (own: string): boolean => ends.some((end) => weights.has(`${own}${end}.weight`));
  const prefix = prefixes.find(isUsed) ?? (prefixes[0] as string);
  return {
    namesOf(name, layer) {
      if (heads[name]) return heads[name];
      const before = layer === undefined ? prefix : `${prefix}${stemsOf('blk')[0]}.${layer}.`;
      // Merged experts are a bare parameter, and the first BERTs call a normalization's scale gamma.
      return stemsOf(name).flatMap((stem) =>
        ['.weight', '', '.gamma'].map((end) => before + stem + end),
      );
    },
    isTransposed,
    hasOptionalBiases: false,
    needless: NEEDLESS,
  };
}
