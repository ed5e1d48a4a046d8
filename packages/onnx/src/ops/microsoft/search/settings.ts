import { badFile } from '@tensorport/graph';
import type { Attributes } from '../../attributes.js';

const MAX_TOKEN = 2 ** 31 - 1;

/** What the attributes of a search say. A token that it does not name is -1. */
export interface Settings {
  readonly end: number;
  readonly pad: number;
  readonly start: number;
  /** How many of the logits count, or 0 for all. */
  readonly vocabulary: number;
  readonly ngram: number;
  readonly stopsEarly: boolean;
  readonly whisper: Readonly<
    Record<
      'translate' | 'transcribe' | 'startOfLm' | 'noSpeech' | 'noTimestamps' | 'firstTimestamp',
      number
    >
  >;
  readonly sampling: Readonly<
    Record<'temperature' | 'topP' | 'filterValue' | 'leastKept' | 'presencePenalty', number> & {
      isCustom: boolean;
    }
  >;
}

export function settingsOf(attributes: Attributes): Settings {
  const token = (name: string, fallback?: number): number => {
    const id = attributes.int(`${name}_token_id`, fallback);
    if (id >= (fallback ?? 0) && id <= MAX_TOKEN) return id;
    throw badFile(`${name}_token_id cannot be ${id}`);
  };
  // These say how the subgraphs are called, which `split` has seen to.
  attributes.ignore('model_type', 'decoder_output_cross_qk');
  return {
    end: token('eos'),
    pad: token('pad'),
    start: token('decoder_start', -1),
    vocabulary: Math.max(attributes.int('vocab_size', 0), 0),
    ngram: Math.max(attributes.int('no_repeat_ngram_size', 0), 0),
    stopsEarly: attributes.int('early_stopping', 0) === 1,
    whisper: {
      translate: token('translate', -1),
      transcribe: token('transcribe', -1),
      startOfLm: token('start_of_lm', -1),
      noSpeech: token('no_speech', -1),
      noTimestamps: token('no_timestamps', -1),
      firstTimestamp: token('beginning_timestamp', -1),
    },
    sampling: {
      temperature: attributes.float('temperature', 1),
      topP: attributes.float('top_p', 0),
      filterValue: attributes.float('filter_value', -1e20),
      leastKept: attributes.int('min_tokens_to_keep', 0),
      presencePenalty: attributes.float('presence_penalty', 0),
      isCustom: attributes.flag('custom'),
    },
  };
}
