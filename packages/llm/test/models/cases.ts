// Small models of every architecture. Each config is in the older spelling, and leaves out what it can.

export interface Case {
  readonly config: Readonly<Record<string, unknown>>;
  readonly dtype?: 'float16' | 'bfloat16';
  /** How it is saved, if not in one file under its usual names. */
  readonly saved?: 'shards' | 'merged' | 'bare';
  /** The type of its GGUF, where that format keeps all its settings. */
  readonly gguf?: 'f32' | 'f16' | 'bf16' | 'q8_0' | 'split';
  /** It reads only so many tokens. */
  readonly contextLength?: number;
}

const SIZES = {
  vocab_size: 96,
  hidden_size: 64,
  intermediate_size: 96,
  num_hidden_layers: 2,
  num_attention_heads: 4,
  num_key_value_heads: 2,
};

const of = (model_type: string, settings: object = {}) => ({ model_type, ...SIZES, ...settings });
const rising = (length: number, step: number) => Array.from({ length }, (_, at) => 1 + at * step);

const YARN = { type: 'yarn', factor: 4, original_max_position_embeddings: 32 };
const GEMMA = { head_dim: 32, query_pre_attn_scalar: 32, sliding_window: 20 };
const GEMMA_3 = of('gemma3_text', {
  ...GEMMA,
  num_hidden_layers: 7,
  rope_local_base_freq: 500,
  rope_scaling: { rope_type: 'linear', factor: 8 },
});
const LONGROPE = of('phi3', {
  pad_token_id: 0,
  max_position_embeddings: 256,
  original_max_position_embeddings: 40,
  partial_rotary_factor: 0.75,
  rope_scaling: { type: 'longrope', short_factor: rising(6, 0.1), long_factor: rising(6, 1.5) },
});
const GPT_2 = { model_type: 'gpt2', vocab_size: 96, n_embd: 64, n_layer: 2, n_head: 4 };
const MIXTRAL = of('mixtral', { num_local_experts: 4 });
const EXPERTS = { num_experts: 6, num_experts_per_tok: 3, moe_intermediate_size: 32 };

export const CASES: Readonly<Record<string, Case>> = {
  llama: { config: of('llama'), gguf: 'f32' },
  'llama-biases': {
    config: of('llama', { attention_bias: true, mlp_bias: true, head_dim: 24, rope_theta: 900 }),
    saved: 'shards',
    gguf: 'split',
  },
  'llama-3': {
    config: of('llama', {
      tie_word_embeddings: true,
      rope_scaling: {
        rope_type: 'llama3',
        factor: 8,
        low_freq_factor: 1,
        high_freq_factor: 4,
        original_max_position_embeddings: 48,
      },
    }),
    dtype: 'bfloat16',
    gguf: 'bf16',
  },
  'llama-linear': {
    config: of('llama', { num_key_value_heads: 4, rope_scaling: { type: 'linear', factor: 3 } }),
    dtype: 'float16',
    gguf: 'f32',
  },
  'llama-dynamic': {
    config: of('llama', { hidden_act: 'gelu', rope_scaling: { type: 'dynamic', factor: 2 } }),
  },
  mistral: { config: of('mistral', { sliding_window: 20, head_dim: 8 }) },
  ministral: {
    config: of('ministral', {
      head_dim: 16,
      sliding_window: 20,
      layer_types: ['full_attention', 'sliding_attention'],
    }),
  },
  smollm3: { config: of('smollm3', { num_hidden_layers: 4, pad_token_id: 0 }), gguf: 'f32' },
  qwen2: { config: of('qwen2', { max_position_embeddings: 32, rope_scaling: YARN }), gguf: 'f32' },
  'qwen2-halves': { config: of('qwen2'), dtype: 'float16', gguf: 'f16' },
  'qwen2-windows': {
    config: of('qwen2', { use_sliding_window: true, sliding_window: 20, max_window_layers: 1 }),
  },
  qwen3: { config: of('qwen3', { sliding_window: 8, tie_word_embeddings: true }), gguf: 'f32' },
  'qwen3-yarn': {
    config: of('qwen3', {
      head_dim: 32,
      attention_bias: true,
      rope_scaling: { ...YARN, beta_fast: 3, truncate: false, mscale: 2, mscale_all_dim: 0.5 },
    }),
  },
  gemma2: {
    config: of('gemma2', { ...GEMMA, attn_logit_softcapping: 2.5, final_logit_softcapping: 3.5 }),
    gguf: 'f32',
  },
  'gemma2-scalar': { config: of('gemma2', { head_dim: 16, query_pre_attn_scalar: 7 }) },
  gemma3: { config: GEMMA_3, gguf: 'f32' },
  'gemma3-images': {
    config: {
      model_type: 'gemma3',
      mm_tokens_per_image: 4,
      text_config: { ...GEMMA_3, num_hidden_layers: 3, sliding_window_pattern: 2 },
      vision_config: {
        hidden_size: 8,
        intermediate_size: 8,
        num_hidden_layers: 1,
        num_attention_heads: 1,
        image_size: 8,
        patch_size: 2,
      },
    },
    dtype: 'bfloat16',
  },
  phi3: { config: of('phi3', { pad_token_id: 0, sliding_window: 20 }), dtype: 'float16' },
  'phi3-long': { config: LONGROPE, gguf: 'f32' },
  'phi3-short': { config: LONGROPE, gguf: 'f32', contextLength: 40 },
  gpt2: { config: { ...GPT_2, n_positions: 128, n_ctx: 128 }, gguf: 'f32' },
  'gpt2-bare': {
    config: { ...GPT_2, n_inner: 80, scale_attn_by_inverse_layer_idx: true },
    dtype: 'float16',
    saved: 'bare',
  },
  mixtral: { config: MIXTRAL, gguf: 'f32' },
  'mixtral-merged': { config: MIXTRAL, dtype: 'bfloat16', saved: 'merged' },
  // All experts are chosen, so that rounding changes no choice.
  'mixtral-blocks': { config: { ...MIXTRAL, num_experts_per_tok: 4 }, gguf: 'q8_0' },
  'qwen2-moe': {
    config: of('qwen2_moe', { ...EXPERTS, shared_expert_intermediate_size: 48 }),
    gguf: 'f32',
  },
  'qwen3-moe': {
    config: of('qwen3_moe', { ...EXPERTS, norm_topk_prob: true }),
    dtype: 'bfloat16',
    gguf: 'bf16',
  },
  'qwen3-moe-merged': {
    config: of('qwen3_moe', { ...EXPERTS, mlp_only_layers: [0] }),
    saved: 'merged',
  },
};

/** Past two pages, each window and each context before a scaling. */
export const TOKENS: readonly number[] = Array.from(
  { length: 75 },
  (_, at) => (at * at * 7 + at) % 89,
);
