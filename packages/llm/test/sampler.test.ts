import { uniformInt } from 'pure-rand/distribution/uniformInt';
import { mersenne } from 'pure-rand/generator/mersenne';
import { expect, test } from 'vitest';
import { Sampler } from '../src/reply/sampler.js';
import { Shortlist } from '../src/reply/shortlist.js';
import { StopStrings } from '../src/reply/stop-strings.js';

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const samplerOf = (options, size, prompt = []) => new Sampler(options, prompt, new Shortlist(size));

/** The filters by their definitions, with a sort. */
function survivors(logits, { topK, topP, minP }) {
  let tokens = [...logits.keys()].sort((a, b) => logits[b] - logits[a] || a - b).slice(0, topK);
  const weights = tokens.map((token) => Math.exp(logits[token] - logits[tokens[0]]));
  tokens = tokens.filter((_, at) => at === 0 || sum(weights.slice(0, at)) < topP * sum(weights));
  return tokens.filter((_, at) => weights[at] >= minP).sort((a, b) => a - b);
}

test('top-k, top-p and min-p keep what a sort keeps, also among ties', () => {
  for (let seed = 0; seed < 300; seed++) {
    const random = mersenne(seed);
    const int = (least, most) => uniformInt(random, least, most);
    const levels = [1, 5, 1e6][seed % 3];
    const logits = Float32Array.from({ length: int(1, 600) }, () => (int(1, levels) / levels) * 6);
    const options = { topK: int(1, 200), topP: int(0, 996) / 997, minP: int(0, 1) * 0.11 };
    const list = new Shortlist(logits.length).fill(logits, options.topK);
    list.keepShare(options.topP);
    list.keepNear(options.minP);
    expect([...list.tokens], `seed ${seed}`).toEqual(survivors(logits, options));
  }
});

test.for([
  [{ temperature: 1 }, [0.1, 0.2, 0.3, 0.4]],
  [{ temperature: 0.5 }, [1 / 30, 4 / 30, 9 / 30, 16 / 30]],
  [{ topK: 2 }, [0, 0, 3 / 7, 4 / 7]],
  [{ topP: 0.75 }, [0, 2 / 9, 3 / 9, 4 / 9]],
  [{ minP: 0.6, temperature: 0.5 }, [0, 0, 9 / 25, 16 / 25]],
  [{ temperature: 1, logitBias: { 3: -Infinity, 0: Math.log(5) } }, [0.5, 0.2, 0.3, 0]],
])('the first tokens of consecutive seeds follow %o', ([options, expected]) => {
  const counts = [0, 0, 0, 0];
  for (let seed = 0; seed < 4000; seed++) {
    counts[
      samplerOf({ ...options, seed }, 4).next(Float32Array.from([1, 2, 3, 4], Math.log)).token
    ]++;
  }
  for (const [at, share] of expected.entries()) {
    expect(Math.abs(counts[at] / 4000 - share)).toBeLessThanOrEqual(share && 0.025);
  }
});

test.for([
  [{ repetitionPenalty: 2 }, [1, 2, 0, 0]],
  [{ presencePenalty: 1.5 }, [0, 1, 0, 0]],
  [{ frequencyPenalty: 0.6 }, [0, 0, 1, 0]],
])('%o steers a greedy reply whose prompt has token 0', ([penalty, expected]) => {
  const sampler = samplerOf({ temperature: 0, ...penalty }, 3, [0]);
  expect(expected.map(() => sampler.next(Float32Array.of(4, 3, 2.2)).token)).toEqual(expected);
});

test('log-probabilities are those of the model, whatever the options and the form rule out', () => {
  const sampler = samplerOf({ temperature: 0, logProbabilities: 2, logitBias: { 1: 9 } }, 4);
  const piece = sampler.next(Float32Array.from([1, 2, 3, 4], Math.log), Uint32Array.of(0b0101));
  const candidate = (token, share) => ({
    token,
    logProbability: expect.closeTo(Math.log(share), 6),
  });
  expect(piece).toEqual({
    ...candidate(2, 0.3),
    likeliest: [candidate(3, 0.4), candidate(2, 0.3)],
  });
});

test('logits that are no numbers, or all ruled out, are coded errors', () => {
  const sampler = samplerOf({ temperature: 0 }, 2);
  expect(() => sampler.next(Float32Array.of(1, Number.NaN))).toThrow(/BAD_FILE.*NaN/);
  expect(() => sampler.next(Float32Array.of(1, 2), Uint32Array.of(0))).toThrow(/rule out every/);
});

test('however a text is cut, it is given up to its first stop string', () => {
  for (let seed = 0; seed < 2000; seed++) {
    const random = mersenne(seed);
    const word = (least, most) =>
      Array.from(
        { length: uniformInt(random, least, most) },
        () => ['a', 'b', '😀'][uniformInt(random, 0, 2)],
      ).join('');
    const [stop, pieces] = [word(1, 4), Array.from({ length: 6 }, () => word(0, 3))];
    const stops = new StopStrings([stop]);
    const shown = pieces.map((piece, at) => stops.next(piece, at === 5));
    expect(shown.join('')).toBe(pieces.join('').split(stop)[0]);
    expect(shown.every((text) => text.isWellFormed())).toBe(true);
  }
});
