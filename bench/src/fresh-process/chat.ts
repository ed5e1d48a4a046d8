// Puts one side through all the work of a chat model, from the start of a process.

import { once } from 'node:events';
import { openOurTalker, openPeerTalker, type Talk, type Talker } from '../sides/talker.js';
import { watchEventLoop } from '../stall.js';
import { median } from '../statistics.js';
import type { Job } from './parent.js';
import { residentMemory } from './peak-memory.js';

const CONTEXT = 2304;
const NEW_TOKENS = 48;

export interface ChatJob extends Job {
  /** Where node-llama-cpp is, and the threads that a client has by default. */
  readonly peerFolder: string;
  readonly threads: number;
  /** In place of the timed work, gives so many tokens in replies of 200. */
  readonly tokens?: number;
}

export interface ChatFigures {
  /** The first token after a plain question. */
  readonly answer: number;
  readonly startMs: number;
  readonly shortMs: number;
  readonly longMs: number;
  readonly promptMs: number;
  readonly eightMs: number;
  readonly residentMb: number;
  /** The longest gap between two tokens of the first long reply, over the median. */
  readonly gap: number;
  readonly stallMs: number;
}

let promptCount = 0;

/** No two start alike, so no cache has any of it. */
function promptOf(length: number): number[] {
  const first = 300 + promptCount++;
  return Array.from({ length }, (_, at) => first + ((at * 7919) % 40_000));
}

/** The time until each token since the one before it, or since the call. */
async function gapsOf(talk: Talk, length: number, count: number): Promise<number[]> {
  const gaps: number[] = [];
  let last = performance.now();
  for await (const _ of talk(promptOf(length), count)) {
    gaps.push(performance.now() - last);
    last = performance.now();
  }
  return gaps;
}

async function measure({ talk, several }: Talker): Promise<ChatFigures> {
  let [answer, startMs] = [0, 0];
  for await (answer of talk('The capital of France is the city of', 1)) startMs = performance.now();
  const { result: times, stallMs } = await watchEventLoop(async () => {
    const short = (await gapsOf(talk, 64 - NEW_TOKENS / 2, NEW_TOKENS)).slice(1);
    const [promptMs] = (await gapsOf(talk, 512, 1)) as [number];
    const long = (await gapsOf(talk, 2000 - NEW_TOKENS / 2, NEW_TOKENS)).slice(1);
    const shortMs = median(short);
    return { shortMs, promptMs, longMs: median(long), gap: Math.max(...short) / shortMs };
  });
  const residentMb = residentMemory();
  const talks = await several(8);
  const start = performance.now();
  await Promise.all(talks.map((own) => gapsOf(own, 32, NEW_TOKENS)));
  return { answer, startMs, ...times, stallMs, residentMb, eightMs: performance.now() - start };
}

/** The resident memory after each round of eight replies. */
async function endure({ several }: Talker, tokens: number): Promise<number[]> {
  const talks = await several(8);
  const sizes: number[] = [];
  for (let given = 0; given < tokens; given += talks.length * 200) {
    await Promise.all(talks.map((own) => gapsOf(own, 16, 200)));
    sizes.push(residentMemory());
  }
  return sizes;
}

const [job] = (await once(process, 'message')) as [ChatJob];
await using talker = await (job.side === 'ours'
  ? openOurTalker(job.model, CONTEXT, job.backend)
  : openPeerTalker(job.model, CONTEXT, job.peerFolder, job.threads));
const report = await (job.tokens ? endure(talker, job.tokens) : measure(talker));
process.send?.(report, () => process.disconnect());
