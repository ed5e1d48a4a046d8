// Phi-3, 3.5 and 4: a Llama whose matrices are fused, and whose rotation may leave a part of each head.

import type { Architecture } from './architecture.js';
import { windows } from './layers/attention.js';
import { gatedFeedForward, rmsNorm } from './layers/dense.js';

export const phi3: Architecture = {
  modelTypes: ['phi3'],
  defaults: {
    vocab_size: 32_064,
    hidden_size: 3072,
    intermediate_size: 8192,
    num_hidden_layers: 32,
    num_attention_heads: 32,
    hidden_act: 'silu',
    max_position_embeddings: 4096,
    original_max_position_embeddings: 4096,
    rms_norm_eps: 1e-5,
    rope_theta: 10_000,
  },
  gguf: { name: 'phi3' },
  design: ({ settings }) => ({
    norm: rmsNorm(settings),
    attention: { window: windows(settings, () => true), mayRotatePart: true },
    feedForward: (tensors) => gatedFeedForward(settings, tensors, { isFused: true }),
  }),
};
