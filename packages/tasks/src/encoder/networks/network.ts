// What an architecture builds: one pass over some texts of one length.

import type { Steps } from '@tensorport/core/backend';
import type { Value } from '@tensorport/graph/ir';
import type { Checkpoint, Dialect, Layer, Settings } from '@tensorport/llm/tools';
import type { Spans } from '../pooling.js';

/** Both are int32 `[texts, length]`. */
export interface Texts extends Spans {
  readonly tokens: Value;
  readonly types: Value;
}

export interface Network {
  readonly width: number;
  readonly vocabularySize: number;
  /** How many segments it tells apart. Absent if it reads none. */
  readonly typeCount?: number | undefined;
  readonly maxLength: number;
  /** The last hidden states, with a row for each token. `wanted` drops rows as soon as no other needs them. */
  states(texts: Texts, wanted: Layer): Steps<Value>;
}

/** Gives the int32 position of one token in each text. */
export type Choice = (texts: Texts) => Value;

/** What classifies a text. */
export interface Head {
  readonly reads: Choice | 'mean';
  /** From that row of each text to what the last matrix, `cls_output`, takes. */
  readonly prepare?: Layer;
  readonly hasBias: boolean;
}

export interface EncoderArchitecture extends Dialect {
  /** The tensors that the hidden states do not depend on, such as those of any head. */
  readonly unused: RegExp;
  /** The position of a text's first token, if not 0. */
  firstPosition?(settings: Settings): number;
  read(checkpoint: Checkpoint): Steps<Network>;
  readHead(checkpoint: Checkpoint, width: number): Head;
}
