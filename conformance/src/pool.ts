import { type ChildProcess, fork } from 'node:child_process';
import type { Judgement } from './judge.js';

const TIMEOUT_MS = 300_000;

export interface PoolOptions {
  readonly backend: string;
  readonly jobs: number;
}

/** Judges each case in a child process, and reports it as soon as it is done. */
export async function judgeAll(
  folders: readonly string[],
  { backend, jobs }: PoolOptions,
  report: (folder: string, judgement: Judgement) => void,
): Promise<void> {
  const waiting = folders.values();
  const work = async (): Promise<void> => {
    let child: ChildProcess | undefined;
    for (const folder of waiting) {
      child ??= fork(new URL('./child.js', import.meta.url), [backend]);
      const judgement = await ask(child, folder);
      if (judgement.verdict === 'crashed') child = undefined;
      report(folder, judgement);
    }
    child?.disconnect();
  };
  await Promise.all(Array.from({ length: jobs }, work));
}

function ask(child: ChildProcess, folder: string): Promise<Judgement> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => child.kill('SIGKILL'), TIMEOUT_MS);
    const settle = (judgement: Judgement): void => {
      clearTimeout(timer);
      child.off('message', settle).off('exit', crash);
      resolve(judgement);
    };
    const crash = (code: number | null, signal: string | null): void => {
      const reason = child.killed
        ? 'it did not finish'
        : `its process ended with ${signal ?? code}`;
      settle({ verdict: 'crashed', reason });
    };
    // A send to a process that has ended fails, and its exit then says why.
    child
      .on('message', settle)
      .on('exit', crash)
      .send(folder, () => {});
  });
}
