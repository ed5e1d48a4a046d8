// Small models of every architecture, and the texts that they read.

export interface Case {
  readonly config: Readonly<Record<string, unknown>>;
  readonly dtype?: 'float16' | 'bfloat16';
  /** How it is saved, if not with a classifying head: with none, with the head of its pretraining, or in old names. */
  readonly saved?: 'bare' | 'pretraining' | 'gamma';
  /** Whether it is also exported to ONNX, in several forms. */
  readonly isExported?: boolean;
}

const SIZES = {
  vocab_size: 96,
  hidden_size: 32,
  intermediate_size: 48,
  num_hidden_layers: 2,
  num_attention_heads: 4,
  max_position_embeddings: 160,
};
const of = (model_type: string, settings: object = {}) => ({
  model_type,
  ...SIZES,
  num_labels: 3,
  ...settings,
});

const DISTILBERT = {
  model_type: 'distilbert',
  vocab_size: 96,
  dim: 32,
  hidden_dim: 48,
  n_layers: 2,
  n_heads: 4,
};
const MODERN = { num_hidden_layers: 4, local_attention: 16, pad_token_id: 1 };
const DECODER = { num_key_value_heads: 2, head_dim: 16 };
const GEMMA = { ...DECODER, query_pre_attn_scalar: 16, sliding_window: 20 };
const rising = (step: number) => [1, 1 + step, 1 + 2 * step, 1 + 3 * step];

export const CASES: Readonly<Record<string, Case>> = {
  bert: { config: of('bert'), isExported: true },
  'bert-bare': { config: of('bert', { hidden_act: 'gelu_new' }), saved: 'bare', dtype: 'float16' },
  'bert-gamma': { config: of('bert', { num_labels: 1, layer_norm_eps: 0.01 }), saved: 'gamma' },
  'bert-pretraining': { config: of('bert'), saved: 'pretraining' },
  roberta: { config: of('roberta', { type_vocab_size: 1 }) },
  'xlm-roberta': { config: of('xlm-roberta'), dtype: 'bfloat16' },
  camembert: { config: of('camembert', { pad_token_id: 0 }), saved: 'pretraining' },
  distilbert: { config: DISTILBERT },
  'distilbert-sines': {
    config: { ...DISTILBERT, sinusoidal_pos_embds: true, activation: 'relu' },
    saved: 'bare',
  },
  mpnet: { config: of('mpnet') },
  'mpnet-bare': { config: of('mpnet'), saved: 'bare', dtype: 'float16' },
  modernbert: { config: of('modernbert', MODERN) },
  'modernbert-biases': {
    config: of('modernbert', {
      ...MODERN,
      global_attn_every_n_layers: 2,
      global_rope_theta: 900,
      local_rope_theta: 50,
      norm_bias: true,
      attention_bias: true,
      mlp_bias: true,
      classifier_bias: true,
      classifier_pooling: 'mean',
      classifier_activation: 'silu',
    }),
    dtype: 'bfloat16',
  },
  'modernbert-pretraining': { config: of('modernbert', MODERN), saved: 'pretraining' },
  qwen3: { config: of('qwen3', { ...DECODER, pad_token_id: 1 }) },
  'qwen3-bare': { config: of('qwen3', DECODER), saved: 'bare', dtype: 'bfloat16' },
  mistral: { config: of('mistral', { ...DECODER, sliding_window: 20 }), saved: 'pretraining' },
  gemma2: { config: of('gemma2', { ...GEMMA, attn_logit_softcapping: 2.5 }) },
  'gemma3-two-way': {
    config: of('gemma3_text', {
      ...GEMMA,
      sliding_window_pattern: 2,
      use_bidirectional_attention: true,
    }),
    saved: 'bare',
  },
  'phi3-long': {
    config: of('phi3', {
      pad_token_id: 0,
      original_max_position_embeddings: 40,
      rope_scaling: { type: 'longrope', short_factor: rising(0.1), long_factor: rising(1.5) },
    }),
  },
  gpt2: { config: { model_type: 'gpt2', vocab_size: 96, n_embd: 32, n_layer: 2, n_head: 4 } },
};

/** The longest passes each window and MPNet's last bucket. One ends in padding, and two have a prompt. */
export const TEXTS = [7, 150, 1, 7, 33, 7].map((length, text) => ({
  tokens: Uint32Array.from({ length }, (_, at) =>
    text === 3 && at % 3 === 0 ? 1 : (at * at * 7 + at + 5 * text + 2) % 89,
  ),
  types: Uint8Array.from({ length }, (_, at) => Number(at > length / 2)),
  unpooled: text > 3 ? 2 : 0,
}));
