import { stat } from 'node:fs/promises';
import { nodeLlamaCpp, smolGguf } from '@tensorport/chat-kit';
import { defaultThreads } from '@tensorport/core/backend';
import type { Case, Goal, Measurement, Settings } from '../case.js';
import { BenchError } from '../errors.js';
import type { ChatFigures, ChatJob } from '../fresh-process/chat.js';
import { inFreshProcess } from '../fresh-process/parent.js';
import { CHAT_MODELS, type ChatModel } from '../models/chat.js';
import { measurePeak } from '../peak.js';
import { alternate, figuresOf, LONG_TURN_ROUNDS } from '../rounds.js';

const MANY_TOKENS = 100_000;

export const chat: Case = {
  name: 'chat',
  description: 'chat models from GGUF, against node-llama-cpp',
  async *measure(settings) {
    const bandwidth = await measurePeak('memory');
    for (const model of CHAT_MODELS) {
      if (settings.only?.test(model.name) ?? true) yield* await compare(model, bandwidth, settings);
    }
  },
};

export const chatMemory: Case = {
  name: 'chat-memory',
  description: "a generator's growth over 100,000 tokens",
  async *measure({ backend }) {
    const job = { model: await smolGguf('q4_0'), backend, tokens: MANY_TOKENS };
    const sizes = await runChat<number[]>({ ...job, side: 'ours' });
    const quarter = sizes.length >> 2;
    yield {
      name: 'SmolLM2 135M Q4_0, growth over 100,000 tokens',
      unit: 'MB',
      summary: 'median',
      ours: [Math.max(...sizes.slice(-quarter)) - Math.max(...sizes.slice(0, quarter))],
      goal: { of: 'ours', atMost: 10 },
      note: 'the most that was resident in the last quarter, less that in the first',
    };
  },
};

async function runChat<Result>(given: Omit<ChatJob, 'peerFolder' | 'threads'>): Promise<Result> {
  const job = { ...given, peerFolder: await nodeLlamaCpp(), threads: await defaultThreads() };
  return inFreshProcess('./chat.js', job);
}

async function compare(
  { name, isTrained, file }: ChatModel,
  bandwidth: number,
  { rounds, backend }: Settings,
): Promise<Measurement[]> {
  const model = await file();
  const turns = await alternate(Math.min(rounds, LONG_TURN_ROUNDS), {
    ours: () => runChat<ChatFigures>({ side: 'ours', model, backend }),
    peer: () => runChat<ChatFigures>({ side: 'peer', model }),
  });
  const answers = new Set([...turns.ours, ...turns.peer].map(({ answer }) => answer));
  if (isTrained && answers.size > 1) throw new BenchError(`${name}: the sides' answers differ.`);

  const row = (
    work: string,
    key: keyof ChatFigures,
    goal: Goal,
    unit: Measurement['unit'] = 'ms',
  ): Measurement => ({
    name: `${name}, ${work}`,
    unit,
    summary: 'median',
    ...figuresOf(turns, key),
    peerName: 'node-llama-cpp',
    goal,
  });
  const ratio = (atMost: number): Goal => ({ of: 'ratio', atMost });
  const perToken = ratio(isTrained ? 0.6 : 0.85);
  const speed = (1000 * (await stat(model)).size) / Math.min(...figuresOf(turns, 'shortMs').ours);
  const share = `${((100 * speed) / bandwidth).toFixed(0)}% of ${(bandwidth / 1e9).toFixed(1)} GB/s`;
  return [
    { ...row('a token at 64', 'shortMs', perToken), note: `at best it reads its file at ${share}` },
    row('a token at 2,000', 'longMs', perToken),
    row('a prompt of 512', 'promptMs', ratio(0.75)),
    row('eight replies', 'eightMs', ratio(0.75)),
    row('first token of a process', 'startMs', ratio(0.7)),
    row('resident memory', 'residentMb', ratio(1), 'MB'),
    row('longest gap over the median', 'gap', { of: 'ours', atMost: 3 }, 'count'),
    { ...row('stall', 'stallMs', { of: 'ours', atMost: 15 }), summary: 'worst' },
  ];
}
