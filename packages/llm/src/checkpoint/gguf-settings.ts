// A GGUF file's metadata as the settings of config.json.

import type { MetadataValue } from '@tensorport/weights-mmap';
import { type Dialect, MAX_HEAD_DEPTH } from './checkpoint.js';
import { COUNT, FLAG, listOf, POSITIVE, Settings, TEXT } from './settings.js';
import type { TensorFile } from './tensor-file.js';

type Values = Record<string, unknown>;

const MAX_FREQUENCIES = MAX_HEAD_DEPTH / 2;

/** What follows the architecture's name in each key. */
const KEYS: Readonly<Record<string, string>> = {
  max_position_embeddings: 'context_length',
  hidden_size: 'embedding_length',
  num_hidden_layers: 'block_count',
  intermediate_size: 'feed_forward_length',
  num_attention_heads: 'attention.head_count',
  num_key_value_heads: 'attention.head_count_kv',
  head_dim: 'attention.key_length',
  rms_norm_eps: 'attention.layer_norm_rms_epsilon',
  layer_norm_epsilon: 'attention.layer_norm_epsilon',
  sliding_window: 'attention.sliding_window',
  sliding_window_pattern: 'attention.sliding_window_pattern',
  attn_logit_softcapping: 'attn_logit_softcapping',
  final_logit_softcapping: 'final_logit_softcapping',
  num_local_experts: 'expert_count',
  num_experts_per_tok: 'expert_used_count',
  moe_intermediate_size: 'expert_feed_forward_length',
  shared_expert_intermediate_size: 'expert_shared_feed_forward_length',
  rotary_dim: 'rope.dimension_count',
  rope_theta: 'rope.freq_base',
  rope_local_base_freq: 'rope.freq_base_swa',
  'rope_scaling.rope_type': 'rope.scaling.type',
  'rope_scaling.factor': 'rope.scaling.factor',
  'rope_scaling.original_max_position_embeddings': 'rope.scaling.original_context_length',
  'rope_scaling.attention_factor': 'rope.scaling.yarn_attn_factor',
  'rope_scaling.beta_fast': 'rope.scaling.yarn_beta_fast',
  'rope_scaling.beta_slow': 'rope.scaling.yarn_beta_slow',
};

/** The keys that are read below, and those that say nothing of the result. */
const OTHER_KEYS = [
  'attention.value_length',
  'rope.scale_linear',
  'rope.scaling.attn_factor',
  'rope.scaling.finetuned',
  'tensor_data_layout',
  'vocab_size',
];

/** The keys of which one value changes nothing. For any other key that is 0 or false. */
const NEUTRAL: Readonly<Record<string, unknown>> = {
  'attention.causal': true,
  'rope.scaling.yarn_ext_factor': 1,
  expert_weights_scale: 1,
};

/** These may have an entry for each layer. */
const BY_LAYER = ['feed_forward_length', 'attention.head_count', 'attention.head_count_kv'];

export function ggufSettings(
  path: string,
  metadata: Readonly<Record<string, MetadataValue>>,
  file: TensorFile,
  { name, defaults }: NonNullable<Dialect['gguf']>,
): Settings {
  const own = valuesUnder(`${name}.`, metadata);
  const stated = new Settings(path, own, (key) => `${name}.${key}`);
  checkKeys(own, stated);
  const values: Values = { rope_theta: 10_000, hidden_act: 'silu', ...defaults };
  const scaling: Values = {};
  for (const [key, spelling] of Object.entries(KEYS)) {
    const [outer, inner] = key.split('.') as [string, string?];
    if (spelling in own) (inner ? scaling : values)[inner ?? outer] = own[spelling];
  }
  if (Array.isArray(values.sliding_window_pattern)) {
    values.layer_types = stated
      .get('attention.sliding_window_pattern', listOf(FLAG, stated.get('block_count', COUNT)))
      .map((slides) => (slides ? 'sliding_attention' : 'full_attention'));
  }
  values.rope_scaling = { ...scaling, ...ropeScaling(stated, file) };
  values.vocab_size = file.shapeOf('token_embd.weight')[0];
  values.tie_word_embeddings = true;
  return new Settings(path, values, (key) => (key in KEYS ? `${name}.${KEYS[key]}` : key));
}

/** Writers put 0 for a feature that a model lacks, so such a key is left out. */
function valuesUnder(prefix: string, metadata: Readonly<Record<string, MetadataValue>>): Values {
  const values: Values = Object.create(null);
  for (const [spelled, given] of Object.entries(metadata)) {
    if (!spelled.startsWith(prefix)) continue;
    const key = spelled.slice(prefix.length);
    const isUniform =
      BY_LAYER.includes(key) && Array.isArray(given) && given.every((one) => one === given[0]);
    const one = isUniform ? given[0] : given;
    const value = typeof one === 'bigint' ? Number(one) : one;
    if (value !== 0 || key.endsWith('epsilon')) values[key] = value;
  }
  return values;
}

function checkKeys(own: Values, stated: Settings): void {
  const known = new Set([...Object.values(KEYS), ...OTHER_KEYS]);
  for (const [key, value] of Object.entries(own)) {
    const isNeutral = value === (Object.hasOwn(NEUTRAL, key) && NEUTRAL[key]);
    if (!known.has(key) && !isNeutral) throw stated.unsupported(key);
    if (BY_LAYER.includes(key) && Array.isArray(value)) throw stated.unsupported(key);
  }
  const keyDepth =
    stated.find('attention.key_length', COUNT) ??
    Math.floor(stated.get('embedding_length', COUNT) / stated.get('attention.head_count', COUNT));
  if ((stated.find('attention.value_length', COUNT) ?? keyDepth) !== keyDepth) {
    throw stated.unsupported('attention.value_length', 'Values must be as long as keys.');
  }
}

/** A file has the scalings of Llama 3 and of Phi-3 as tensors, with a divisor for each frequency. */
function ropeScaling(stated: Settings, file: TensorFile): Values {
  const type = stated.find('rope.scaling.type', TEXT) ?? 'linear';
  const factor =
    stated.find('rope.scaling.factor', POSITIVE) ?? stated.find('rope.scale_linear', POSITIVE) ?? 1;
  const gain = stated.find('rope.scaling.attn_factor', POSITIVE) ?? 1;
  const divisors = (name: string): number[] => {
    const [length = 0] = file.shapeOf(name);
    if (length <= MAX_FREQUENCIES) return [...file.floats(name, length)];
    throw file.unsupported(`${length} frequencies in ${name}, but the limit is ${MAX_FREQUENCIES}`);
  };
  const hasOneList = file.has('rope_freqs.weight');
  if (!hasOneList && !file.has('rope_factors_long.weight')) {
    if (gain !== 1) throw stated.unsupported('rope.scaling.attn_factor');
    return { rope_type: type === 'none' ? 'default' : type, factor };
  }
  if (type !== 'none' && factor !== 1) throw stated.unsupported('rope.scaling.factor');
  return {
    rope_type: 'longrope',
    attention_factor: gain,
    long_factor: divisors(hasOneList ? 'rope_freqs.weight' : 'rope_factors_long.weight'),
    short_factor: divisors(hasOneList ? 'rope_freqs.weight' : 'rope_factors_short.weight'),
  };
}
