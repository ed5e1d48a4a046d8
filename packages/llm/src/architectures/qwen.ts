// Qwen 2 and 2.5, with biases before attention, and Qwen 3, which normalizes each head.

import { FLAG, INDEX, type Settings } from '../checkpoint/settings.js';
import type { Architecture, AttentionDesign } from './architecture.js';
import { windows } from './layers/attention.js';
import { gatedFeedForward, rmsNorm } from './layers/dense.js';

/** `slides` is told of `max_window_layers`. */
export function qwenWindows(
  settings: Settings,
  slides = (layer: number, bound: number): boolean => layer >= bound,
): AttentionDesign {
  if (!settings.find('use_sliding_window', FLAG)) return {};
  const bound = settings.get('max_window_layers', INDEX);
  return { window: windows(settings, (layer) => slides(layer, bound)) };
}

export function qwen3Attention(settings: Settings): AttentionDesign {
  const hasBias = settings.find('attention_bias', FLAG);
  return { hasInputBias: hasBias, hasOutputBias: hasBias, normalizesHeads: true };
}

export const qwen2: Architecture = {
  modelTypes: ['qwen2'],
  defaults: {
    vocab_size: 151_936,
    hidden_size: 4096,
    intermediate_size: 22_016,
    num_hidden_layers: 32,
    num_attention_heads: 32,
    num_key_value_heads: 32,
    hidden_act: 'silu',
    max_position_embeddings: 32_768,
    rms_norm_eps: 1e-6,
    rope_theta: 10_000,
    sliding_window: 4096,
    max_window_layers: 28,
  },
  gguf: { name: 'qwen2' },
  design: ({ settings }) => ({
    norm: rmsNorm(settings),
    attention: { hasInputBias: true, ...qwenWindows(settings) },
    feedForward: (tensors) => gatedFeedForward(settings, tensors),
  }),
};

export const qwen3: Architecture = {
  modelTypes: ['qwen3'],
  defaults: { ...qwen2.defaults, head_dim: 128 },
  gguf: { name: 'qwen3' },
  design: ({ settings }) => ({
    norm: rmsNorm(settings),
    attention: { ...qwen3Attention(settings), ...qwenWindows(settings) },
    feedForward: (tensors) => gatedFeedForward(settings, tensors),
  }),
};
