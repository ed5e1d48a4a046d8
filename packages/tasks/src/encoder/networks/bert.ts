// BERT, and RoBERTa, which counts its positions otherwise and has its head's first layer under another name.

import { elementwise } from '@tensorport/graph/ir';
import { COUNT, INDEX, linear } from '@tensorport/llm/tools';
import { firstToken } from '../pooling.js';
import type { EncoderArchitecture } from './network.js';
import { OUTSIDE_STACK, readStack } from './stack.js';

export const bert: EncoderArchitecture = {
  modelTypes: ['bert'],
  defaults: {
    vocab_size: 30_522,
    hidden_size: 768,
    num_hidden_layers: 12,
    num_attention_heads: 12,
    intermediate_size: 3072,
    hidden_act: 'gelu',
    max_position_embeddings: 512,
    type_vocab_size: 2,
    layer_norm_eps: 1e-12,
  },
  keys: { layer_norm_epsilon: 'layer_norm_eps' },
  prefixes: ['', 'bert.'],
  names: {
    token_embd: ['embeddings.word_embeddings'],
    position_embd: ['embeddings.position_embeddings'],
    token_types: ['embeddings.token_type_embeddings'],
    token_embd_norm: ['embeddings.LayerNorm'],
    blk: ['encoder.layer'],
    attn_q: ['attention.self.query'],
    attn_k: ['attention.self.key'],
    attn_v: ['attention.self.value'],
    attn_output: ['attention.output.dense'],
    attn_output_norm: ['attention.output.LayerNorm'],
    ffn_up: ['intermediate.dense'],
    ffn_down: ['output.dense'],
    layer_output_norm: ['output.LayerNorm'],
    cls: ['pooler.dense'],
  },
  heads: { cls_output: ['classifier.weight'] },
  unused: OUTSIDE_STACK,
  read: (checkpoint) =>
    readStack(checkpoint, { typeCount: checkpoint.settings.get('type_vocab_size', COUNT) }),
  readHead({ tensors }, width) {
    const dense = linear(tensors, 'cls', [width, width], true);
    return { reads: firstToken, prepare: (x) => elementwise('tanh', dense(x)), hasBias: true };
  },
};

export const roberta: EncoderArchitecture = {
  ...bert,
  modelTypes: ['roberta', 'xlm-roberta', 'camembert'],
  defaults: { ...bert.defaults, vocab_size: 50_265, pad_token_id: 1 },
  prefixes: ['', 'roberta.'],
  heads: { cls: ['classifier.dense.weight'], cls_output: ['classifier.out_proj.weight'] },
  firstPosition: (settings) => settings.get('pad_token_id', INDEX) + 1,
  read: (checkpoint) =>
    readStack(checkpoint, {
      typeCount: checkpoint.settings.get('type_vocab_size', COUNT),
      padding: checkpoint.settings.get('pad_token_id', INDEX),
    }),
};
