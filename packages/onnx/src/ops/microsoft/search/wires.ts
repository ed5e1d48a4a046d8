// The values that the parts of a search hand to one another. `rows` is the batch times the beams.

import type { Value } from '@tensorport/graph/ir';

/** The inputs of the four operators. Each has only some. */
export interface Inputs {
  /** Tokens, or Whisper's features. */
  source: Value;
  maxLength: Value;
  minLength?: Value;
  beamCount?: Value;
  returnedCount?: Value;
  lengthPenalty?: Value;
  repetitionPenalty?: Value;
  vocabularyMask?: Value;
  prefixMask?: Value;
  sourceMask?: Value;
  decoderPrompt?: Value;
  processor?: Value;
  temperature?: Value;
  presenceMask?: Value;
  seed?: Value;
}

export interface Wires extends Inputs {
  /** `[batch, length]`: the tokens that each sequence starts with. */
  prompt: Value;
  /** `[batch, beams]`: the entry of the batch that each row belongs to. */
  origins: Value;
  /** `[maxLength]`: each place in a finished sequence. */
  places: Value;
  /** `[rows, length]`: the sequences so far. */
  tokens: Value;
  /** How many more tokens there is room for. */
  room: Value;
  /** `[batch]`: whether an entry has all that it needs. */
  isDone: Value;
  going: Value;

  /** The tokens that the decoder has not seen, with their positions, and its mask over all. */
  ids: Value;
  positions: Value;
  mask: Value;
  /** `[rows, 1]`: the position of the next token. */
  nextPosition: Value;
  /** What a decoder is told whose caches have room for `maxLength` from the start. */
  pastLength: Value;
  width: Value;
  indirection: Value;

  logits: Value;
  /** `[rows, vocabulary]`: what the next tokens are chosen by. */
  scores: Value;
  /** `[batch, beams]`: the row that each row goes on from. */
  parents: Value;
  /** `[batch, beams]`: the score of each sequence so far. */
  totals: Value;
  /** `[batch, beams, maxLength]`: the best finished sequences, and their scores, or -Infinity. */
  finished: Value;
  finishedScores: Value;
  /** The state of the random generator. */
  random: Value;
  /** The scores of the steps before the loop, if there is one, and of those in it. */
  firstScores?: Value;
  laterScores: Value;

  sequences: Value;
  sequenceScores: Value;
  stepScores: Value;
  silence: Value;
}

export type Wire = keyof Wires;
