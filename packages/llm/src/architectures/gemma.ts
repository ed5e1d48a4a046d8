// Gemma 2, and the text of Gemma 3. Both normalize around each layer, and mix windows with full attention.

import type { Checkpoint } from '../checkpoint/checkpoint.js';
import { COUNT, FLAG, POSITIVE } from '../checkpoint/settings.js';
import type { Architecture, AttentionDesign, Design } from './architecture.js';
import { readHeads, windows } from './layers/attention.js';
import { gatedFeedForward, rmsNorm } from './layers/dense.js';

/**
 * What a score is divided by the root of. GGUF has no key for it: readers know a generation's largest model by
 * its number of layers, and in all others it is a head's depth.
 */
function queryScalar({ format, settings }: Checkpoint, layersOfLargest: number): number {
  if (format === 'folder') return settings.get('query_pre_attn_scalar', POSITIVE);
  const { width, count, depth } = readHeads(settings);
  return settings.get('num_hidden_layers', COUNT) === layersOfLargest ? width / count : depth;
}

/** Each layer has a window, but the last of every `period`. */
function gemmaWith(
  checkpoint: Checkpoint,
  { period, layersOfLargest }: { period: number; layersOfLargest: number },
  attention: AttentionDesign,
): Design {
  const { format, settings } = checkpoint;
  const hasBias = settings.find('attention_bias', FLAG);
  const scale = queryScalar(checkpoint, layersOfLargest) ** -0.5;
  const slides = (layer: number): boolean =>
    (layer + 1) % (settings.find('sliding_window_pattern', COUNT) ?? period) !== 0;
  return {
    // The converter has added the 1.
    norm: rmsNorm(settings, format === 'folder' ? 1 : 0),
    attention: {
      hasInputBias: hasBias,
      hasOutputBias: hasBias,
      scale: () => scale,
      window: windows(settings, slides),
      ...attention,
    },
    feedForward: (tensors) => gatedFeedForward(settings, tensors),
    embeddingScale: Math.sqrt(settings.get('hidden_size', COUNT)),
    normalizesResults: true,
    softcap: settings.find('final_logit_softcapping', POSITIVE),
  };
}

const SHARED = {
  keys: { hidden_act: 'hidden_activation' },
  names: {
    post_attention_norm: ['post_attention_layernorm'],
    ffn_norm: ['pre_feedforward_layernorm'],
    post_ffw_norm: ['post_feedforward_layernorm'],
  },
};

const DEFAULTS = {
  hidden_size: 2304,
  intermediate_size: 9216,
  num_hidden_layers: 26,
  num_attention_heads: 8,
  num_key_value_heads: 4,
  head_dim: 256,
  hidden_activation: 'gelu_pytorch_tanh',
  rms_norm_eps: 1e-6,
  tie_word_embeddings: true,
  query_pre_attn_scalar: 256,
};

const GEMMA_2 = { sliding_window: 4096, attn_logit_softcapping: 50, final_logit_softcapping: 30 };

export const gemma2: Architecture = {
  ...SHARED,
  modelTypes: ['gemma2'],
  defaults: {
    ...DEFAULTS,
    ...GEMMA_2,
    vocab_size: 256_000,
    max_position_embeddings: 8192,
    rope_theta: 10_000,
  },
  gguf: { name: 'gemma2', defaults: { ...GEMMA_2, hidden_act: 'gelu_pytorch_tanh' } },
  design: (checkpoint) =>
    gemmaWith(
      checkpoint,
      { period: 2, layersOfLargest: 46 },
      { softcap: checkpoint.settings.find('attn_logit_softcapping', POSITIVE) },
    ),
};

export const gemma3: Architecture = {
  ...SHARED,
  modelTypes: ['gemma3', 'gemma3_text'],
  defaults: {
    ...DEFAULTS,
    vocab_size: 262_208,
    max_position_embeddings: 131_072,
    sliding_window: 4096,
    rope_theta: 1e6,
    rope_local_base_freq: 10_000,
  },
  gguf: {
    name: 'gemma3',
    defaults: { hidden_act: 'gelu_pytorch_tanh', rope_local_base_freq: 10_000 },
  },
  design: (checkpoint) =>
    gemmaWith(
      checkpoint,
      { period: 6, layersOfLargest: 62 },
      { normalizesHeads: true, hasLocalRotation: true },
    ),
};
