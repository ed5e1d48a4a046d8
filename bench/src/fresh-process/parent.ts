import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { checkAgreement } from '../agreement.js';
import { BenchError } from '../errors.js';
import type { Feeds, Outputs, Side } from '../sides/session.js';

/** One model to load and run once. */
export interface Job {
  readonly side: Side;
  readonly model: string;
  readonly feeds: Feeds;
  /** For our side. Default: the one that `loadModel` chooses. */
  readonly backend?: string;
}

/** How a new process came to its first result. */
export interface FirstResult {
  readonly outputs: Outputs;
  /** From the start of the process until the outputs were read. */
  readonly elapsedMs: number;
  /** The longest stall of the event loop in that time, once the imports were done. */
  readonly stallMs: number;
  /** The most memory that was resident. */
  readonly peakMb: number;
  /** The memory that was resident once the outputs were read. */
  readonly residentMb: number;
  /** The compiles that the disk cache did not save. */
  readonly compiles: number;
}

/** Does a job in a new process, with `compileCache` as its disk cache. */
export async function runInFreshProcess(job: Job, compileCache: string): Promise<FirstResult> {
  const child = fork(new URL('./child.js', import.meta.url), {
    env: { ...process.env, TENSORPORT_COMPILE_CACHE: compileCache },
    serialization: 'advanced',
    stdio: ['ignore', process.stderr, process.stderr, 'ipc'],
  });
  let result: FirstResult | undefined;
  child.on('message', (message: FirstResult) => {
    result = message;
  });
  child.send(job);
  const [code, signal] = await once(child, 'close');
  if (code !== 0 || !result) {
    throw new BenchError(
      `A process that ran ${job.model} (${job.side}) ended with ${signal ?? code}.`,
    );
  }
  return result;
}

/** Checks every round's outputs, and gives their largest difference. */
export function checkRounds(subject: string, rounds: Record<Side, FirstResult[]>): number {
  const differences = rounds.ours.map(({ outputs }, round) =>
    checkAgreement(subject, outputs, rounds.peer[round]?.outputs ?? {}),
  );
  return Math.max(...differences);
}

/** An empty folder for a compile cache, which is removed on disposal. */
export async function emptyCache(): Promise<{ readonly path: string } & AsyncDisposable> {
  const path = await mkdtemp(join(tmpdir(), 'tensorport-bench-'));
  return { path, [Symbol.asyncDispose]: () => rm(path, { recursive: true }) };
}
