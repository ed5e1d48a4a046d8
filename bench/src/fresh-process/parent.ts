import { fork } from 'node:child_process';
import { once } from 'node:events';
import { checkAgreement } from '../agreement.js';
import { BenchError } from '../errors.js';
import { withEmptyCache } from '../scratch.js';
import type { Feeds, Outputs, Side } from '../sides/session.js';

/** A model to load. */
export interface Job {
  /** `compat` is the peer's own code, on @tensorport/onnxruntime-compat. */
  readonly side: Side | 'compat';
  readonly model: string;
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
}

/** What a decoder's long reply cost. */
export interface Reply {
  /** Those of the last token. */
  readonly outputs: Outputs;
  readonly elapsedMs: number;
  /** The most memory that was resident after any token, less that before the first. */
  readonly growthMb: number;
}

/** Loads a model and runs it once, in a new process with nothing cached. */
export function firstResultOf(job: Job & { readonly feeds: Feeds }): Promise<FirstResult> {
  return inFreshProcess('./first-result.js', job);
}

/** Decodes `tokens` one at a time, in a new process that has given some short replies. */
export function replyOf(job: Job & { readonly tokens: number }): Promise<Reply> {
  return inFreshProcess('./reply.js', job);
}

/** Starts a script of this folder, sends it `job`, and gives what it sends back. */
export function inFreshProcess<Result>(script: string, job: Job): Promise<Result> {
  return withEmptyCache(async () => {
    const child = fork(new URL(script, import.meta.url), {
      serialization: 'advanced',
      stdio: ['ignore', process.stderr, process.stderr, 'ipc'],
    });
    let result: Result | undefined;
    child.on('message', (message: Result) => {
      result = message;
    });
    child.send(job);
    const [code, signal] = await once(child, 'close');
    if (code === 0 && result) return result;
    throw new BenchError(
      `A process that ran ${job.model} (${job.side}) ended with ${signal ?? code}.`,
    );
  });
}

/** Checks every round's outputs, and gives their largest difference. */
export function checkRounds(
  subject: string,
  rounds: Record<Side, readonly { readonly outputs: Outputs }[]>,
): number {
  const differences = rounds.ours.map(({ outputs }, round) =>
    checkAgreement(subject, outputs, rounds.peer[round]?.outputs ?? {}),
  );
  return Math.max(...differences);
}
