// The stack that all architectures share: an embedding, blocks of attention and a feed-forward layer, and a head.

import type { Steps } from '@tensorport/core/backend';
import type { Dim } from '@tensorport/graph/dims';
import { add, elementwise, multiply, type Value } from '@tensorport/graph/ir';
import type { Checkpoint } from '../../checkpoint/checkpoint.js';
import type { Matrix } from '../../checkpoint/matrix.js';
import { COUNT, FLAG } from '../../checkpoint/settings.js';
import type { Tensors } from '../../checkpoint/tensors.js';
import type { Network, Pass } from '../../decoder/network.js';
import type { Design, Layer } from '../architecture.js';
import { type Heads, readAttention, readHeads } from './attention.js';
import { type Rotary, readRotary } from './rotary.js';

export const MAX_LAYERS = 1024;

/** `keep` gives the rows that go on after attention. */
type Block = (x: Value, pass: Pass, rotate: Layer | undefined, keep: Layer) => Value;

const unchanged: Layer = (x) => x;

/** A network without its head. */
export interface Trunk extends Omit<Network, 'logits'> {
  readonly width: number;
  readonly embedding: Matrix;
  /** The last hidden states, as float32 `[wanted, width]`. */
  states(pass: Pass, contextLength: Dim): Steps<Value>;
}

/** Reads and checks every weight. Nothing is computed until the network's `logits`. */
export function* readTransformer(checkpoint: Checkpoint, design: Design): Steps<Network> {
  const { width, embedding, states, ...sizes } = yield* readTrunk(checkpoint, design);
  const [inputName, outputName] = namesOfEnds(checkpoint);
  const head =
    outputName === inputName
      ? embedding
      : checkpoint.tensors.matrix(outputName, sizes.vocabularySize, width);
  const { softcap } = design;
  return {
    ...sizes,
    *logits(pass, contextLength) {
      const logits = head.times(yield* states(pass, contextLength));
      return softcap
        ? multiply(elementwise('tanh', multiply(logits, 1 / softcap)), softcap)
        : logits;
    },
  };
}

export function* readTrunk(checkpoint: Checkpoint, design: Design): Steps<Trunk> {
  const { settings, tensors } = checkpoint;
  const layerCount = settings.countUpTo('num_hidden_layers', MAX_LAYERS);
  const heads = readHeads(settings);
  const rotaries = readRotaries(checkpoint, design, heads, layerCount);
  const { embedding, embed } = readEmbedding(checkpoint, design, heads.width);
  const lastNorm = design.norm(tensors, 'output_norm', heads.width);
  const blocks: Block[] = [];
  for (let layer = 0; layer < layerCount; layer++) {
    blocks.push(readBlock(tensors.ofLayer(layer), layer, heads, design));
    yield;
  }
  const reaches = rotaries.map((rotary) => rotary?.reach ?? 0);
  return {
    vocabularySize: settings.get('vocab_size', COUNT),
    contextLength: Math.max(settings.get('max_position_embeddings', COUNT), ...reaches),
    layerCount,
    keyHeadCount: heads.keyCount,
    headDepth: heads.depth,
    cacheDType: tensors.isQuantized ? 'float16' : 'float32',
    width: heads.width,
    embedding,
    *states(pass, contextLength) {
      const rotations = new Map(
        [...new Set(rotaries)].map((own) => [own, own?.at(pass.positions, contextLength)]),
      );
      let x = embed(pass);
      for (const [layer, block] of blocks.entries()) {
        const keep: Layer = layer === layerCount - 1 ? (rows) => pass.wanted(rows) : unchanged;
        x = block(x, pass, rotations.get(rotaries[layer]), keep);
        yield;
      }
      return lastNorm(x);
    },
  };
}

/** That of each layer. */
function readRotaries(
  checkpoint: Checkpoint,
  { attention }: Design,
  { depth }: Heads,
  layerCount: number,
): (Rotary | undefined)[] {
  const shared: Record<string, Rotary> = {};
  return Array.from({ length: layerCount }, (_, layer) => {
    if (attention.rotates?.(layer) === false) return undefined;
    const isLocal = !!attention.hasLocalRotation && attention.window?.(layer) !== undefined;
    shared[`${isLocal}`] ??= readRotary(checkpoint, attention, depth, isLocal);
    return shared[`${isLocal}`];
  });
}

/** A writer may keep either of two tied matrices, or both. */
function namesOfEnds({ settings, tensors }: Checkpoint): [input: string, output: string] {
  const isTied = settings.find('tie_word_embeddings', FLAG) ?? false;
  return [
    isTied && !tensors.has('token_embd') && tensors.has('output') ? 'output' : 'token_embd',
    isTied && !tensors.has('output') ? 'token_embd' : 'output',
  ];
}

function readEmbedding(
  checkpoint: Checkpoint,
  { norm, embeddingScale, embedsPositions, normalizesEmbedding }: Design,
  width: number,
): { embedding: Matrix; embed(pass: Pass): Value } {
  const { settings, tensors } = checkpoint;
  const [name] = namesOfEnds(checkpoint);
  const embedding = tensors.matrix(name, settings.get('vocab_size', COUNT), width);
  const places = embedsPositions
    ? tensors.matrix('position_embd', settings.get('max_position_embeddings', COUNT), width)
    : undefined;
  const normalize = normalizesEmbedding ? norm(tensors, 'token_embd_norm', width) : unchanged;
  return {
    embedding,
    embed({ tokens, positions }) {
      const rows = embedding.rowsAt(tokens);
      const scaled = embeddingScale ? multiply(rows, embeddingScale) : rows;
      return normalize(places ? add(scaled, places.rowsAt(positions)) : scaled);
    },
  };
}

function readBlock(tensors: Tensors, layer: number, heads: Heads, design: Design): Block {
  const norm = (name: string): Layer => design.norm(tensors, name, heads.width);
  const beforeAttention = layer === 0 && design.normalizesEmbedding ? unchanged : norm('attn_norm');
  const beforeFeeding = norm('ffn_norm');
  const [afterAttention, afterFeeding] = design.normalizesResults
    ? [norm('post_attention_norm'), norm('post_ffw_norm')]
    : [unchanged, unchanged];
  const { attend, project } = readAttention(tensors, layer, heads, design);
  const feedForward = design.feedForward(tensors, layer);
  return (input, pass, rotate, keep) => {
    const attended = keep(attend(beforeAttention(input), pass, rotate));
    const x = add(keep(input), afterAttention(project(attended)));
    return add(x, afterFeeding(feedForward(beforeFeeding(x))));
  };
}
