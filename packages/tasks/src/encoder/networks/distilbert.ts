// DistilBERT: a BERT with no segments, and names of its own.

import { maximum } from '@tensorport/graph/ir';
import { linear } from '@tensorport/llm/tools';
import { firstToken } from '../pooling.js';
import { bert } from './bert.js';
import type { EncoderArchitecture } from './network.js';
import { OUTSIDE_STACK, readStack } from './stack.js';

export const distilBert: EncoderArchitecture = {
  modelTypes: ['distilbert'],
  defaults: {
    ...bert.defaults,
    num_hidden_layers: 6,
    layer_norm_epsilon: 1e-12,
    activation: 'gelu',
  },
  keys: {
    hidden_size: 'dim',
    num_hidden_layers: 'n_layers',
    num_attention_heads: 'n_heads',
    intermediate_size: 'hidden_dim',
    hidden_act: 'activation',
  },
  prefixes: ['', 'distilbert.'],
  names: {
    ...bert.names,
    blk: ['transformer.layer'],
    attn_q: ['attention.q_lin'],
    attn_k: ['attention.k_lin'],
    attn_v: ['attention.v_lin'],
    attn_output: ['attention.out_lin'],
    attn_output_norm: ['sa_layer_norm'],
    ffn_up: ['ffn.lin1'],
    ffn_down: ['ffn.lin2'],
    layer_output_norm: ['output_layer_norm'],
  },
  heads: { cls: ['pre_classifier.weight'], cls_output: ['classifier.weight'] },
  unused: OUTSIDE_STACK,
  read: (checkpoint) => readStack(checkpoint, {}),
  readHead({ tensors }, width) {
    const dense = linear(tensors, 'cls', [width, width], true);
    return { reads: firstToken, prepare: (x) => maximum(dense(x), 0), hasBias: true };
  },
};
