// Llama 1 to 3, and the models that differ from it in little: SmolLM, Mistral and Mixtral.

import type { Checkpoint } from '../checkpoint/checkpoint.js';
import { COUNT, FLAG, INDEX, listOf } from '../checkpoint/settings.js';
import type { Architecture, AttentionDesign, Design } from './architecture.js';
import { windows } from './layers/attention.js';
import { gatedFeedForward, rmsNorm } from './layers/dense.js';
import { mixtureOfExperts } from './layers/experts.js';

function llamaWith({ format, settings }: Checkpoint, attention?: AttentionDesign): Design {
  const hasBias = settings.find('attention_bias', FLAG);
  return {
    norm: rmsNorm(settings),
    attention: {
      hasInputBias: hasBias,
      hasOutputBias: hasBias,
      // The converter reorders the rows of queries and keys.
      rotatesNeighbours: format === 'gguf',
      ...attention,
    },
    feedForward: (tensors) =>
      gatedFeedForward(settings, tensors, { hasBias: settings.find('mlp_bias', FLAG) }),
  };
}

export const llama: Architecture = {
  modelTypes: ['llama'],
  defaults: {
    vocab_size: 32_000,
    hidden_size: 4096,
    intermediate_size: 11_008,
    num_hidden_layers: 32,
    num_attention_heads: 32,
    hidden_act: 'silu',
    max_position_embeddings: 2048,
    rms_norm_eps: 1e-6,
    rope_theta: 10_000,
  },
  gguf: { name: 'llama' },
  design(checkpoint) {
    if (checkpoint.format === 'folder') return llamaWith(checkpoint);
    // GGUF has one name for all three.
    return (checkpoint.settings.has('num_local_experts') ? mixtral : mistral).design(checkpoint);
  },
};

export const mistral: Architecture = {
  modelTypes: ['mistral', 'ministral'],
  defaults: {
    ...llama.defaults,
    intermediate_size: 14_336,
    num_key_value_heads: 8,
    max_position_embeddings: 131_072,
    sliding_window: 4096,
  },
  design: (checkpoint) =>
    llamaWith(checkpoint, { window: windows(checkpoint.settings, () => true) }),
};

export const mixtral: Architecture = {
  modelTypes: ['mixtral'],
  defaults: {
    ...mistral.defaults,
    rms_norm_eps: 1e-5,
    rope_theta: 1e6,
    sliding_window: null,
    num_local_experts: 8,
    num_experts_per_tok: 2,
  },
  keys: { num_local_experts: 'num_experts' },
  design: (checkpoint) => ({
    ...mistral.design(checkpoint),
    feedForward: (tensors) =>
      mixtureOfExperts(checkpoint.settings, tensors, {
        widthKey: 'intermediate_size',
        rescales: true,
      }),
  }),
};

export const smolLm3: Architecture = {
  modelTypes: ['smollm3'],
  defaults: {
    ...llama.defaults,
    vocab_size: 128_256,
    hidden_size: 2048,
    num_hidden_layers: 36,
    num_attention_heads: 16,
    num_key_value_heads: 4,
    max_position_embeddings: 32_768,
    rope_theta: 2e6,
    tie_word_embeddings: true,
  },
  gguf: { name: 'smollm3' },
  design(checkpoint) {
    const { settings } = checkpoint;
    const interval = settings.find('no_rope_layer_interval', COUNT) ?? 4;
    // For all its name, this has a 1 for each layer that does rotate.
    const marks = settings.find(
      'no_rope_layers',
      listOf(INDEX, settings.get('num_hidden_layers', COUNT)),
    );
    const rotates = (layer: number): boolean => (marks?.[layer] ?? (layer + 1) % interval) !== 0;
    const slides = settings.find('use_sliding_window', FLAG) ?? false;
    const window = windows(settings, (layer) => slides && !rotates(layer));
    return llamaWith(checkpoint, { rotates, window });
  },
};
