// The decoders that llm knows, read for their hidden states.

import type { Steps } from '@tensorport/core/backend';
import { elementwise, iota, reduce, select } from '@tensorport/graph/ir';
import {
  type Architecture,
  type Checkpoint,
  type Design,
  FLAG,
  readTrunk,
  type Settings,
} from '@tensorport/llm/tools';
import { lastToken } from '../pooling.js';
import type { Choice, EncoderArchitecture, Network } from './network.js';
import { causalPass, twoWayPass } from './passes.js';

/** Some models name -1 as their padding. */
const INTEGER = {
  description: 'an integer of 32 bits',
  holds: (value: unknown): value is number => typeof value === 'number' && value === (value | 0),
};

export function asEncoder(architecture: Architecture): EncoderArchitecture {
  return {
    ...architecture,
    mayLookAhead: architecture.modelTypes.includes('gemma3_text'),
    heads: { cls_output: ['score.weight'] },
    unused: /(^|\.)(lm_head|score|classifier)\./,
    read(checkpoint) {
      const isTwoWay = checkpoint.settings.find('use_bidirectional_attention', FLAG);
      return readDesign(
        checkpoint,
        architecture.design(checkpoint),
        isTwoWay ? twoWayPass : causalPass,
      );
    },
    readHead: ({ settings }) => ({ reads: lastBeforePadding(settings), hasBias: false }),
  };
}

/** A network with the blocks of a decoder, whichever way it attends. */
export function* readDesign(
  checkpoint: Checkpoint,
  design: Design,
  passOver: typeof causalPass,
): Steps<Network> {
  const { width, vocabularySize, contextLength, states } = yield* readTrunk(checkpoint, design);
  return {
    width,
    vocabularySize,
    maxLength: contextLength,
    states: ({ tokens, length }, wanted) => states(passOver(tokens, wanted), length),
  };
}

/** Many models pad with the token that ends a text, and their heads have learnt to read the one before it. */
function lastBeforePadding(settings: Settings): Choice {
  const padding = settings.find('pad_token_id', INTEGER);
  if (padding === undefined) return lastToken;
  return ({ tokens }) =>
    reduce(
      select(elementwise('notEqual', tokens, padding), iota('int32', tokens.shape, 1), 0),
      'maximum',
      [1],
    );
}
