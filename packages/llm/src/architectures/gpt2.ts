// GPT-2: learned positions, biases everywhere, and a feed-forward layer with no gate.

import { COUNT, FLAG, type Settings } from '../checkpoint/settings.js';
import type { Tensors } from '../checkpoint/tensors.js';
import type { Architecture, Layer } from './architecture.js';
import { activationOf, layerNorm, linear } from './layers/dense.js';

function feedForward(settings: Settings, tensors: Tensors): Layer {
  const outer = settings.get('hidden_size', COUNT);
  const inner = settings.find('intermediate_size', COUNT) ?? 4 * outer;
  const up = linear(tensors, 'ffn_up', [inner, outer], true);
  const down = linear(tensors, 'ffn_down', [outer, inner], true);
  const activation = activationOf(settings);
  return (x) => down(activation(up(x)));
}

export const gpt2: Architecture = {
  modelTypes: ['gpt2'],
  defaults: {
    vocab_size: 50_257,
    max_position_embeddings: 1024,
    hidden_size: 768,
    num_hidden_layers: 12,
    num_attention_heads: 12,
    n_inner: null,
    activation_function: 'gelu_new',
    layer_norm_epsilon: 1e-5,
    tie_word_embeddings: true,
  },
  keys: {
    max_position_embeddings: 'n_positions',
    hidden_size: 'n_embd',
    num_hidden_layers: 'n_layer',
    num_attention_heads: 'n_head',
    intermediate_size: 'n_inner',
    hidden_act: 'activation_function',
  },
  names: {
    token_embd: ['wte'],
    position_embd: ['wpe'],
    output_norm: ['ln_f'],
    blk: ['h'],
    attn_norm: ['ln_1'],
    attn_qkv: ['attn.c_attn'],
    attn_output: ['attn.c_proj'],
    ffn_norm: ['ln_2'],
    ffn_up: ['mlp.c_fc'],
    ffn_down: ['mlp.c_proj'],
  },
  isTransposed: true,
  gguf: { name: 'gpt2', defaults: { hidden_act: 'gelu_new' } },
  design({ settings }) {
    const byDepth = settings.find('scale_attn_weights', FLAG) ?? true;
    const byLayer = settings.find('scale_attn_by_inverse_layer_idx', FLAG) ?? false;
    return {
      norm: layerNorm(settings),
      attention: {
        hasInputBias: true,
        hasOutputBias: true,
        scale: (layer, depth) => (byDepth ? depth ** -0.5 : 1) / (byLayer ? layer + 1 : 1),
        rotates: () => false,
      },
      feedForward: (tensors) => feedForward(settings, tensors),
      embedsPositions: true,
    };
  },
};
