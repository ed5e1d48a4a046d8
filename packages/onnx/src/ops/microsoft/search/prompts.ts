// What a search starts from.

import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  asRows,
  convert,
  cumulative,
  elementwise,
  gather,
  iota,
  reduceInPlace,
  scalar,
  select,
  sizeOf,
  subtract,
  type Value,
} from '@tensorport/graph/ir';
import { sizeIn } from '../../arguments.js';
import { checkRank, checkShape } from '../../expectations.js';
import { checkTokens, filled } from './tokens.js';
import { part } from './wiring.js';

/** For an encoder of tokens. Unless it is given, its mask hides the padding before the first of them. */
export const textPrompt = part(
  'textPrompt',
  { reads: ['source', 'sourceMask'], writes: ['prompt', 'sourceMask'] },
  ({ source, sourceMask }, { start, pad }) => ({
    prompt: startTokens(source, start),
    sourceMask: checkedMask(source, sourceMask) ?? cumulative(unpadded(source, pad), 'maximum', 1),
  }),
);

export const speechPrompt = part(
  'speechPrompt',
  { reads: ['source', 'decoderPrompt'], writes: ['prompt'] },
  ({ source, decoderPrompt }, { start }) => {
    checkRank('input_features', source, 3);
    if (!decoderPrompt) return { prompt: startTokens(source, start) };
    checkTokens('decoder_input_ids', decoderPrompt);
    checkRank('decoder_input_ids', decoderPrompt, 2);
    checkShape('decoder_input_ids', decoderPrompt, decoderPrompt.shape.with(0, sizeOf(source, 0)));
    return { prompt: decoderPrompt };
  },
);

function startTokens(source: Value, start: number): Value {
  if (start < 0) throw badFile('the attribute "decoder_start_token_id" is missing');
  return filled('int32', [source.shape[0] ?? 1, 1], start);
}

function checkedMask(source: Value, mask: Value | undefined): Value | undefined {
  checkTokens('input_ids', source);
  checkRank('input_ids', source, 2);
  checkShape('attention_mask', mask, source.shape);
  if (mask) checkTokens('attention_mask', mask);
  return mask;
}

function unpadded(tokens: Value, pad: number): Value {
  return convert(elementwise('notEqual', tokens, pad), 'int32');
}

export const begin = part(
  'begin',
  {
    reads: ['prompt', 'maxLength', 'beamCount'],
    writes: ['origins', 'places', 'tokens', 'isDone', 'going'],
  },
  ({ prompt, maxLength, beamCount }) => {
    checkRank('input_ids', prompt, 2);
    const [batch, length] = prompt.shape as [dims.Dim, dims.Dim];
    const [most, beams] = [sizeIn(maxLength), beamCount ? dims.exact(sizeIn(beamCount)) : 1];
    if (dims.less(length, 1)) throw invalid('a prompt must have at least one token');
    if (!dims.less(length, most)) {
      throw invalid(
        `max_length must be above the prompt's length of ${dims.present(length)}, but is ${dims.present(most)}`,
      );
    }
    if (beams < 1) throw invalid(`num_beams must be at least 1, but is ${beams}`);
    const origins = iota('int64', [batch, beams], 0);
    return {
      origins,
      places: iota('int64', [most], 0),
      tokens: rowsFrom(prompt, origins, 0),
      isDone: filled('bool', [batch], 0),
      going: scalar('bool', 1),
    };
  },
);

/** The rows of `x` that a table of `[batch, beams]` names. One beam has nothing to choose from. */
export function rowsFrom(x: Value, rows: Value, axis: number): Value {
  return dims.equal(sizeOf(rows, 1), 1) ? x : gather(x, asRows(rows), axis);
}

/** For a decoder with no encoder. Padding has the position 0, even where a given mask shows it. */
export const firstFeeds = part(
  'firstFeeds',
  {
    reads: ['source', 'sourceMask', 'tokens', 'origins'],
    writes: ['ids', 'positions', 'mask', 'nextPosition'],
  },
  ({ source, sourceMask, tokens, origins }, { pad }) => {
    const mask = checkedMask(source, sourceMask);
    const counted = unpadded(tokens, pad);
    return {
      ids: tokens,
      positions: select(convert(counted, 'bool'), subtract(cumulative(counted, 'add', 1), 1), 0),
      mask: mask ? rowsFrom(mask, origins, 0) : counted,
      nextPosition: reduceInPlace(counted, 'add', [1]),
    };
  },
);
