import { randomInt } from 'node:crypto';
import { invalid } from '@tensorport/graph';
import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { mersenne } from 'pure-rand/generator/mersenne';
import type { GenerateOptions, Piece, SamplingOptions } from '../api.js';
import type { Shortlist } from './shortlist.js';

const FILTERS = ['temperature', 'topK', 'topP', 'minP'] as const;
/** For a reply that sets none of those. */
const CHATTY: SamplingOptions = { temperature: 0.8, topK: 40 };
const LARGEST_FLOAT = 3.4e38;
/** Spreads a seed's upper bits over the 32 that count, so that -1 and 2³² + 1 are not the seed 0. */
const SCATTER = 0x9e3779b9;

type Options = SamplingOptions & Pick<GenerateOptions, 'logProbabilities'>;

/** Chooses the tokens of one reply. */
export class Sampler {
  readonly #options: Options;
  /** All replies share it, so it holds nothing between two calls. */
  readonly #shortlist: Shortlist;
  readonly #random: ReturnType<typeof mersenne>;
  readonly #biases: readonly (readonly [token: number, bias: number])[];
  /** How often the reply has each token, where a penalty needs it. Those of the prompt start from 0. */
  readonly #counts: Map<number, number> | undefined;

  constructor(options: Options, prompt: readonly number[], shortlist: Shortlist) {
    const { seed = randomInt(2 ** 32), logitBias = {}, repetitionPenalty = 1 } = options;
    const isPlain = FILTERS.every((name) => options[name] === undefined);
    this.#options = isPlain ? { ...options, ...CHATTY } : options;
    this.#shortlist = shortlist;
    this.#random = mersenne((seed | 0) + Math.imul(Math.floor(seed / 2 ** 32), SCATTER));
    this.#biases = Object.entries(logitBias).map(([token, bias]) => [Number(token), bias]);
    if (repetitionPenalty !== 1) this.#counts = new Map(prompt.map((token) => [token, 0]));
    else if (options.presencePenalty || options.frequencyPenalty) this.#counts = new Map();
  }

  /** It overwrites `logits`. `allowed` has a bit for each token. */
  next(logits: Float32Array, allowed?: Uint32Array): Omit<Piece, 'text'> {
    const { logProbabilities } = this.#options;
    const original = logProbabilities === undefined ? undefined : logits.slice();
    this.#adjust(logits);
    if (allowed) ruleOut(logits, allowed);
    const token = this.#choose(logits);
    this.#counts?.set(token, (this.#counts.get(token) ?? 0) + 1);
    return original ? this.#describe(token, original, logProbabilities as number) : { token };
  }

  #adjust(logits: Float32Array): void {
    const { repetitionPenalty = 1, presencePenalty = 0, frequencyPenalty = 0 } = this.#options;
    for (const [token, count] of this.#counts ?? []) {
      const logit = logits[token] as number;
      const scaled = logit > 0 ? logit / repetitionPenalty : logit * repetitionPenalty;
      const lowered = scaled - (count > 0 ? presencePenalty : 0) - count * frequencyPenalty;
      logits[token] = Math.min(lowered, LARGEST_FLOAT);
    }
    for (const [token, bias] of this.#biases) {
      logits[token] = Math.min((logits[token] as number) + bias, LARGEST_FLOAT);
    }
  }

  #choose(logits: Float32Array): number {
    const { temperature = 1, topK = 0, topP = 1, minP = 0 } = this.#options;
    const list = this.#shortlist.fill(logits, temperature === 0 ? 1 : topK || logits.length);
    const [first] = list.tokens;
    if (first === undefined) throw invalid('the options rule out every token');
    if (temperature === 0) return first;
    if (topP < 1) list.keepShare(topP);
    if (minP > 0) list.keepNear(minP);
    return list.draw(temperature, uniformFloat64(this.#random));
  }

  #describe(token: number, logits: Float32Array, count: number): Omit<Piece, 'text'> {
    const list = this.#shortlist.fill(logits, logits.length);
    const offset = list.greatest() + Math.log(list.weigh(1));
    const logProbabilityOf = (own: number): number => (logits[own] as number) - offset;
    const likeliest = Array.from(count > 0 ? list.fill(logits, count).tokens : [], (own) => ({
      token: own,
      logProbability: logProbabilityOf(own),
    })).sort((a, b) => b.logProbability - a.logProbability);
    return { token, logProbability: logProbabilityOf(token), likeliest };
  }
}

function ruleOut(logits: Float32Array, allowed: Uint32Array): void {
  for (let token = 0; token < logits.length; token++) {
    const word = allowed[token >> 5] ?? 0;
    if (((word >>> (token & 31)) & 1) === 0) logits[token] = Number.NEGATIVE_INFINITY;
  }
}
