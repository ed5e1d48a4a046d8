// The stack that BERT and its kin share: learned positions, and blocks that normalize each sum.

import type { Steps } from '@tensorport/core/backend';
import type { Dim } from '@tensorport/graph/dims';
import { add, convert, cumulative, elementwise, multiply, type Value } from '@tensorport/graph/ir';
import {
  activationOf,
  type Checkpoint,
  COUNT,
  FLAG,
  type Layer,
  layerNorm,
  linear,
  MAX_LAYERS,
  type Pass,
  readAttention,
  readHeads,
  TEXT,
} from '@tensorport/llm/tools';
import type { Network, Texts } from './network.js';
import { flat, twoWayPass } from './passes.js';

/** All that is outside the stack, and the lists of numbers that older versions of transformers saved. */
export const OUTSIDE_STACK: RegExp =
  /^(?!(\w+\.)?(embeddings|encoder|transformer)\.)|\.(position|token_type)_ids$/;

export interface Stack {
  /** How many segments have an embedding. */
  readonly typeCount?: number;
  /** Positions count on from this token's number, and pass over the token. Default: they count from 0. */
  readonly padding?: number;
  /** What every layer adds to its scores, as `[heads, queries, keys]`. */
  bias?(length: Dim): Value;
}

type Block = (x: Value, pass: Pass, keep: Layer) => Value;

export function* readStack(checkpoint: Checkpoint, stack: Stack): Steps<Network> {
  const { settings } = checkpoint;
  if (settings.find('is_decoder', FLAG)) throw settings.unsupported('is_decoder');
  if ((settings.find('position_embedding_type', TEXT) ?? 'absolute') !== 'absolute') {
    throw settings.unsupported(
      'position_embedding_type',
      'An export of the model to ONNX may run.',
    );
  }
  const layerCount = settings.countUpTo('num_hidden_layers', MAX_LAYERS);
  const { embed, ...sizes } = readEmbedding(checkpoint, stack);
  const blocks: Block[] = [];
  for (let layer = 0; layer < layerCount; layer++) {
    blocks.push(readBlock(checkpoint, layer));
    yield;
  }
  return {
    ...sizes,
    *states(texts, wanted) {
      const pass = twoWayPass(texts.tokens, wanted, stack.bias?.(texts.length));
      let x = embed(texts, pass);
      for (const block of blocks) {
        x = block(x, pass, block === blocks.at(-1) ? wanted : (rows) => rows);
        yield;
      }
      return x;
    },
  };
}

function readEmbedding(
  { settings, tensors }: Checkpoint,
  { typeCount, padding }: Stack,
): Omit<Network, 'states'> & { embed(texts: Texts, pass: Pass): Value } {
  const width = settings.get('hidden_size', COUNT);
  const vocabularySize = settings.get('vocab_size', COUNT);
  const placeCount = settings.get('max_position_embeddings', COUNT);
  const first = padding === undefined ? 0 : padding + 1;
  if (placeCount <= first)
    throw settings.damaged('max_position_embeddings', `must be more than ${first}`);
  const words = tensors.matrix('token_embd', vocabularySize, width);
  const places = tensors.matrix('position_embd', placeCount, width);
  const segments = typeCount && tensors.matrix('token_types', typeCount, width);
  const normalize = layerNorm(settings)(tensors, 'token_embd_norm', width);
  return {
    width,
    vocabularySize,
    // The tokenizer of a model with one segment is not meant to tell it of any.
    typeCount: typeCount === 1 ? undefined : typeCount,
    maxLength: placeCount - first,
    embed({ tokens, types }, pass) {
      const rows = words.rowsAt(pass.tokens);
      const positions = padding === undefined ? pass.positions : countedFrom(padding, tokens);
      return normalize(
        add(segments ? add(rows, segments.rowsAt(flat(types))) : rows, places.rowsAt(positions)),
      );
    },
  };
}

function countedFrom(padding: number, tokens: Value): Value {
  const counts = convert(elementwise('notEqual', tokens, padding), 'int32');
  return flat(add(multiply(cumulative(counts, 'add', 1), counts), padding));
}

function readBlock({ settings, tensors: all }: Checkpoint, layer: number): Block {
  const tensors = all.ofLayer(layer);
  const heads = readHeads(settings);
  const [outer, inner] = [heads.width, settings.get('intermediate_size', COUNT)];
  const norm = layerNorm(settings);
  const attention = { hasInputBias: true, hasOutputBias: true };
  const { attend, project } = readAttention(tensors, layer, heads, { attention, norm });
  const afterAttention = norm(tensors, 'attn_output_norm', outer);
  const up = linear(tensors, 'ffn_up', [inner, outer], true);
  const activation = activationOf(settings);
  const down = linear(tensors, 'ffn_down', [outer, inner], true);
  const afterFeeding = norm(tensors, 'layer_output_norm', outer);
  return (input, pass, keep) => {
    const x = afterAttention(add(project(keep(attend(input, pass, undefined))), keep(input)));
    return afterFeeding(add(down(activation(up(x))), x));
  };
}
