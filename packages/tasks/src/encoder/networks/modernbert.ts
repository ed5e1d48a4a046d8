// ModernBERT: the blocks of a decoder, which look both ways, and most of them through a window.

import {
  activationOf,
  COUNT,
  type Design,
  FLAG,
  gatedFeedForward,
  layerNorm,
  linear,
  type Settings,
  windows,
} from '@tensorport/llm/tools';
import { firstToken } from '../pooling.js';
import { readDesign } from './decoders.js';
import type { EncoderArchitecture, Head } from './network.js';
import { twoWayPass } from './passes.js';

function normOf(settings: Settings): Design['norm'] {
  return layerNorm(settings, settings.find('norm_bias', FLAG) ?? false);
}

function designOf(settings: Settings): Design {
  if (settings.has('rope_scaling')) throw settings.unsupported('rope_scaling');
  const hasBias = settings.find('attention_bias', FLAG);
  const period = settings.get('global_attn_every_n_layers', COUNT);
  return {
    norm: normOf(settings),
    attention: {
      hasInputBias: hasBias,
      hasOutputBias: hasBias,
      window: windows(settings, (layer) => layer % period !== 0),
      hasLocalRotation: true,
    },
    feedForward: (tensors) =>
      gatedFeedForward(settings, tensors, {
        isFused: true,
        hasBias: settings.find('mlp_bias', FLAG),
      }),
    normalizesEmbedding: true,
  };
}

export const modernBert: EncoderArchitecture = {
  modelTypes: ['modernbert'],
  defaults: {
    vocab_size: 50_368,
    hidden_size: 768,
    intermediate_size: 1152,
    num_hidden_layers: 22,
    num_attention_heads: 12,
    hidden_activation: 'gelu',
    max_position_embeddings: 8192,
    norm_eps: 1e-5,
    global_attn_every_n_layers: 3,
    local_attention: 128,
    global_rope_theta: 160_000,
    local_rope_theta: 10_000,
    classifier_pooling: 'cls',
    classifier_activation: 'gelu',
  },
  keys: {
    hidden_act: 'hidden_activation',
    layer_norm_epsilon: 'norm_eps',
    sliding_window: 'local_attention',
    rope_theta: 'global_rope_theta',
    rope_local_base_freq: 'local_rope_theta',
  },
  prefixes: ['', 'model.'],
  names: {
    token_embd: ['embeddings.tok_embeddings'],
    token_embd_norm: ['embeddings.norm'],
    output_norm: ['final_norm'],
    attn_norm: ['attn_norm'],
    attn_qkv: ['attn.Wqkv'],
    attn_output: ['attn.Wo'],
    ffn_norm: ['mlp_norm'],
    ffn_up: ['mlp.Wi'],
    ffn_down: ['mlp.Wo'],
  },
  heads: {
    cls: ['head.dense.weight'],
    cls_norm: ['head.norm.weight'],
    cls_output: ['classifier.weight'],
  },
  unused: /^(?!(model\.)?(embeddings|layers|final_norm)\.)/,
  read: (checkpoint) => readDesign(checkpoint, designOf(checkpoint.settings), twoWayPass),
  readHead({ settings, tensors }, width) {
    const dense = linear(tensors, 'cls', [width, width], settings.find('classifier_bias', FLAG));
    const activation = activationOf(settings, 'classifier_activation');
    const normalize = normOf(settings)(tensors, 'cls_norm', width);
    return {
      reads: settings.choose<Head['reads']>('classifier_pooling', {
        cls: firstToken,
        mean: 'mean',
      }),
      prepare: (x) => normalize(activation(dense(x))),
      hasBias: true,
    };
  },
};
