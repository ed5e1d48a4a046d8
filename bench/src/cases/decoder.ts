import type { Case, Measurement, Settings } from '../case.js';
import { checkRounds, type Job, replyOf } from '../fresh-process/parent.js';
import { exportedDecoder } from '../models/decoder.js';
import { CACHE_LINKS, TOKEN_FLOATS } from '../models/decoder-feeds.js';
import { alternate, figuresOf, LONG_TURN_ROUNDS } from '../rounds.js';
import { modelFile } from '../scratch.js';

const TOKENS = 1000;
const CACHE_FLOATS = TOKENS * TOKEN_FLOATS * Object.keys(CACHE_LINKS).length;
const CACHE_MB = (CACHE_FLOATS * Float32Array.BYTES_PER_ELEMENT) / 2 ** 20;

/** A long reply, in which each step donates its cache to the next. */
export const decoder: Case = {
  name: 'decoder',
  description: 'the time and the memory of 1,000 tokens from a decoder with a cache',
  measure: (settings) => compareReplies('Decoder', 'ours', settings),
};

/** The same through onnxruntime's API, which cannot donate. */
export const compatDecoder: Case = {
  name: 'compat-decoder',
  description: "the same through onnxruntime-compat's cpu provider",
  measure: (settings) => compareReplies('Decoder on onnxruntime-compat', 'compat', settings),
};

async function* compareReplies(
  subject: string,
  side: Job['side'],
  { rounds, backend }: Settings,
): AsyncIterable<Measurement> {
  await using file = await modelFile(exportedDecoder());
  const job = { model: file.path, tokens: TOKENS, backend };
  const replies = await alternate(Math.min(rounds, LONG_TURN_ROUNDS), {
    ours: () => replyOf({ ...job, side }),
    peer: () => replyOf({ ...job, side: 'peer' }),
  });
  const name = `${subject}, ${TOKENS.toLocaleString('en')} tokens`;
  const [summary, difference] = ['median', checkRounds(name, replies)] as const;
  yield { name, unit: 'ms', summary, ...figuresOf(replies, 'elapsedMs'), difference };
  yield {
    name: `${name}, growth`,
    unit: 'MB',
    summary,
    ...figuresOf(replies, 'growthMb'),
    goal: { of: 'ours', atMost: 2 * CACHE_MB },
    note: 'the goal is twice the cache',
  };
}
