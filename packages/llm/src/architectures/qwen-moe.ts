// Qwen's mixtures of experts. That of Qwen 2 also has an expert that all tokens share.

import { add, elementwise, multiply } from '@tensorport/graph/ir';
import { COUNT, FLAG, INDEX, listOf, type Settings } from '../checkpoint/settings.js';
import type { Tensors } from '../checkpoint/tensors.js';
import type { Architecture, Design, Layer } from './architecture.js';
import { gatedFeedForward, linear, rmsNorm } from './layers/dense.js';
import { mixtureOfExperts } from './layers/experts.js';
import { qwen2, qwen3Attention, qwenWindows } from './qwen.js';

/** Some layers may have no experts. */
function feedForward(
  settings: Settings,
  extend = (_: Tensors, experts: Layer): Layer => experts,
): Design['feedForward'] {
  const denseLayers = settings.find('mlp_only_layers', listOf(INDEX)) ?? [];
  const step = settings.find('decoder_sparse_step', COUNT) ?? 1;
  const rescales = settings.find('norm_topk_prob', FLAG) ?? false;
  const mixture = { widthKey: 'moe_intermediate_size', rescales };
  return (tensors, layer) =>
    denseLayers.includes(layer) || (layer + 1) % step !== 0
      ? gatedFeedForward(settings, tensors)
      : extend(tensors, mixtureOfExperts(settings, tensors, mixture));
}

function withSharedExpert(settings: Settings, tensors: Tensors, experts: Layer): Layer {
  const widthKey = 'shared_expert_intermediate_size';
  const shared = gatedFeedForward(settings, tensors, { widthKey, suffix: '_shexp' });
  const gate = linear(tensors, 'ffn_gate_inp_shexp', [1, settings.get('hidden_size', COUNT)]);
  return (x) => add(experts(x), multiply(shared(x), elementwise('logistic', gate(x))));
}

export const qwen2Moe: Architecture = {
  modelTypes: ['qwen2_moe'],
  defaults: {
    ...qwen2.defaults,
    hidden_size: 2048,
    intermediate_size: 5632,
    num_hidden_layers: 24,
    num_attention_heads: 16,
    num_key_value_heads: 16,
    moe_intermediate_size: 1408,
    shared_expert_intermediate_size: 5632,
    num_local_experts: 60,
    num_experts_per_tok: 4,
  },
  keys: { num_local_experts: 'num_experts' },
  gguf: { name: 'qwen2moe' },
  design: ({ settings }) => ({
    norm: rmsNorm(settings),
    attention: {
      hasInputBias: settings.find('qkv_bias', FLAG) ?? true,
      ...qwenWindows(settings, (layer, bound) => layer < bound && layer % 2 === 0),
    },
    feedForward: feedForward(settings, (tensors, experts) =>
      withSharedExpert(settings, tensors, experts),
    ),
  }),
};

export const qwen3Moe: Architecture = {
  modelTypes: ['qwen3_moe'],
  defaults: {
    ...qwen2.defaults,
    hidden_size: 2048,
    intermediate_size: 6144,
    num_hidden_layers: 24,
    num_key_value_heads: 4,
    moe_intermediate_size: 768,
    num_local_experts: 128,
    num_experts_per_tok: 8,
  },
  keys: { num_local_experts: 'num_experts' },
  gguf: { name: 'qwen3moe', defaults: { norm_topk_prob: true } },
  design: ({ settings }) => ({
    norm: rmsNorm(settings),
    attention: { ...qwen3Attention(settings), ...qwenWindows(settings, () => true) },
    feedForward: feedForward(settings),
  }),
};
