import type { Value } from '@tensorport/graph/ir';
import type { Checkpoint, Dialect } from '../checkpoint/checkpoint.js';
import type { Tensors } from '../checkpoint/tensors.js';

/** A part of a network whose weights have been read. It takes and gives float32, with a row for each token. */
export type Layer = (x: Value) => Value;

/** Reads the weights of a normalization over `length` numbers. */
export type Norm = (tensors: Tensors, name: string, length: number) => Layer;

export interface Architecture extends Dialect {
  design(checkpoint: Checkpoint): Design;
}

/** How a transformer differs from the plainest Llama. */
export interface Design {
  readonly norm: Norm;
  readonly attention: AttentionDesign;
  feedForward(tensors: Tensors, layer: number): Layer;
  /** The factor of each token's embedding. */
  readonly embeddingScale?: number;
  /** Whether an embedding of each position is added to that. */
  readonly embedsPositions?: boolean;
  /** Whether the embedding is normalized, in the place of the first attention's input. */
  readonly normalizesEmbedding?: boolean;
  /** Whether the results of attention and of the feed-forward layer are normalized too. */
  readonly normalizesResults?: boolean;
  /** A logit becomes `softcap × tanh(logit / softcap)`. */
  readonly softcap?: number | undefined;
}

export interface AttentionDesign {
  readonly hasInputBias?: boolean | undefined;
  readonly hasOutputBias?: boolean | undefined;
  /** Whether each head's query and key are normalized. */
  readonly normalizesHeads?: boolean;
  /** The factor of each score. Default: one over the root of a head's depth. */
  scale?(layer: number, headDepth: number): number;
  readonly softcap?: number | undefined;
  /** Default: none for any layer. */
  window?(layer: number): number | undefined;
  /** Default: true for every layer. */
  rotates?(layer: number): boolean;
  /** Whether a head's neighbours turn together, not its halves. */
  readonly rotatesNeighbours?: boolean;
  /** Whether `partial_rotary_factor` may leave a part of each head as it is. */
  readonly mayRotatePart?: boolean;
  /** Whether the layers that have a window have a rotation of their own. */
  readonly hasLocalRotation?: boolean;
}
