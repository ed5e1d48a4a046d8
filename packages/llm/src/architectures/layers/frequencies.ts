// The frequencies of a rotary embedding, under each way of stretching it over a longer context.

import { type Dim, less } from '@tensorport/graph/dims';
import {
  COUNT,
  FLAG,
  listOf,
  MAX_COUNT,
  NOT_NEGATIVE,
  POSITIVE,
  type Settings,
  TEXT,
} from '../../checkpoint/settings.js';

export interface Frequencies {
  /** The angle by which each pair turns from one position to the next. */
  at(contextLength: Dim): readonly number[];
  /** The factor of every cosine and sine. */
  readonly gain: number;
  /** How many tokens the stretch is for, where it says so. */
  readonly reach?: number;
}

/** A rotary embedding before it is stretched. */
export interface Unscaled {
  readonly base: number;
  /** How many numbers of a head turn. */
  readonly depth: number;
  /** The context before the stretch, and the model's own. */
  readonly trainedLength: number;
  readonly contextLength: number;
}

type Scaling = (parameters: Settings, rope: Unscaled) => Frequencies;

const fixed = (frequencies: readonly number[]): Frequencies => ({ at: () => frequencies, gain: 1 });
const clamped = (share: number): number => Math.min(Math.max(share, 0), 1);

/** Rounded as PyTorch rounds them, since a late position multiplies the difference. */
function plain({ base, depth }: Unscaled): number[] {
  return Array.from({ length: depth / 2 }, (_, pair) =>
    Math.fround(1 / Math.fround(base ** Math.fround((2 * pair) / depth))),
  );
}

/** A frequency of which a `share` is slowed by `factor`. */
function blend(frequency: number, factor: number, share: number): number {
  return frequency * (1 - share) + (frequency / factor) * share;
}

const linear: Scaling = (parameters, rope) => {
  const factor = parameters.get('factor', POSITIVE);
  return fixed(plain(rope).map((frequency) => frequency / factor));
};

const llama3: Scaling = (parameters, rope) => {
  const factor = parameters.get('factor', POSITIVE);
  const low = parameters.get('low_freq_factor', POSITIVE);
  const high = parameters.get('high_freq_factor', POSITIVE);
  if (high < low) throw parameters.damaged('high_freq_factor', `must be at least ${low}`);
  return fixed(
    plain(rope).map((frequency) => {
      const turns = (rope.trainedLength * frequency) / (2 * Math.PI);
      return blend(frequency, factor, turns >= high ? 0 : clamped((high - turns) / (high - low)));
    }),
  );
};

const yarn: Scaling = (parameters, rope) => {
  // Early checkpoints of Phi-3 give this name to their own scaling.
  if (parameters.has('long_factor')) return longrope(parameters, rope);
  const factor = factorOf(parameters, rope);
  const pairThatTurns = (turns: number): number =>
    (rope.depth * Math.log(rope.trainedLength / (2 * Math.PI * turns))) / (2 * Math.log(rope.base));
  const fast = pairThatTurns(parameters.find('beta_fast', NOT_NEGATIVE) || 32);
  const slow = pairThatTurns(parameters.find('beta_slow', NOT_NEGATIVE) || 1);
  const isWhole = parameters.find('truncate', FLAG) ?? true;
  const first = Math.max(isWhole ? Math.floor(fast) : fast, 0);
  const last = Math.min(isWhole ? Math.ceil(slow) : slow, rope.depth - 1);
  const frequencies = plain(rope).map((frequency, pair) =>
    blend(frequency, factor, clamped((pair - first) / (last - first || 0.001))),
  );
  const gain = parameters.find('attention_factor', POSITIVE) ?? yarnGain(parameters, factor);
  const reach = Math.min(Math.floor(rope.trainedLength * factor), MAX_COUNT);
  return { at: () => frequencies, gain, reach };
};

function yarnGain(parameters: Settings, factor: number): number {
  const gain = (slope: number): number => 1 + 0.1 * slope * Math.log(Math.max(factor, 1));
  const own = parameters.find('mscale', NOT_NEGATIVE);
  const all = parameters.find('mscale_all_dim', NOT_NEGATIVE);
  return own && all ? gain(own) / gain(all) : gain(1);
}

const longrope: Scaling = (parameters, rope) => {
  const [short, long] = ['short_factor', 'long_factor'].map((key) => {
    const divisors = parameters.get(key, listOf(POSITIVE, rope.depth / 2));
    return plain(rope).map((frequency, pair) => frequency / (divisors[pair] as number));
  }) as [number[], number[]];
  const stretch = Math.log(Math.max(factorOf(parameters, rope), 1)) / Math.log(rope.trainedLength);
  return {
    at: (contextLength) => (less(rope.trainedLength, contextLength) ? long : short),
    gain: parameters.find('attention_factor', POSITIVE) ?? Math.sqrt(1 + stretch),
  };
};

function factorOf(parameters: Settings, rope: Unscaled): number {
  return parameters.find('factor', POSITIVE) ?? rope.contextLength / rope.trainedLength;
}

const unscaled: Scaling = (_, rope) => fixed(plain(rope));

const SCALINGS: Readonly<Record<string, Scaling>> = {
  default: unscaled,
  // It starts to stretch only past the model's own context.
  dynamic: unscaled,
  linear,
  llama3,
  yarn,
  longrope,
  su: longrope,
};

/** `parameters` is the object in `settings` that describes the rotation, if there is one. */
export function frequenciesOf(
  settings: Settings,
  parameters: Settings | undefined,
  { base, depth }: Pick<Unscaled, 'base' | 'depth'>,
): Frequencies {
  const contextLength = settings.get('max_position_embeddings', COUNT);
  const trainedLength =
    settings.find('original_max_position_embeddings', COUNT) ??
    parameters?.find('original_max_position_embeddings', COUNT) ??
    contextLength;
  const rope = { base, depth, trainedLength, contextLength };
  const key = ['rope_type', 'type'].find((own) => parameters?.find(own, TEXT) !== undefined);
  if (!parameters || !key) return fixed(plain(rope));
  const frequencies = parameters.choose(key, SCALINGS)(parameters, rope);
  const numbers = [frequencies.gain, ...frequencies.at(0), ...frequencies.at(Infinity)];
  if (numbers.every((number) => Number.isFinite(Math.fround(number * contextLength)))) {
    return frequencies;
  }
  throw parameters.damaged(key, 'must have settings that give finite angles');
}
