import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ErrorCode } from '@tensorport/core';
import type { TargetName } from './targets/index.js';

export interface Request {
  readonly target: TargetName;
  readonly input: Uint8Array;
}

/** An input was read, or refused with a code. Anything else is a fault. */
export interface Outcome {
  readonly verdict: 'read' | 'fault' | ErrorCode;
  readonly detail?: string;
}

/** What one input may take. */
export interface Caps {
  /** Unlike the clock's, these do not depend on what else the machine is doing. */
  readonly processorSeconds: number;
  /** For a reader that waits, and so uses no processor. */
  readonly clockSeconds: number;
  readonly heapMegabytes: number;
  readonly residentMegabytes: number;
}

const CAPS: Caps = {
  processorSeconds: 10,
  clockSeconds: 300,
  heapMegabytes: 512,
  residentMegabytes: 2048,
};
const CHILD = new URL('../dist/child.js', import.meta.url);
const WATCH_MILLISECONDS = 100;
const TICKS_PER_SECOND = 100;
const MAX_LOG_LENGTH = 4000;

/** Has inputs read in another process, one at a time, and ends it if it passes a cap. */
export class Sandbox implements AsyncDisposable {
  readonly #folder = mkdtempSync(join(tmpdir(), 'tensorport-fuzz-'));
  readonly #caps: Caps;
  readonly #script: URL;
  #child: ChildProcess | undefined;
  #log = '';

  constructor(caps: Partial<Caps> = {}, script = CHILD) {
    this.#script = script;
    this.#caps = { ...CAPS, ...caps };
  }

  read(request: Request): Promise<Outcome> {
    this.#child ??= this.#start();
    const child = this.#child;
    this.#log = '';
    return new Promise((resolve) => {
      let excess: string | undefined;
      const watch = this.#watch(child, (passed) => {
        excess = passed;
        child.off('message', finish).kill('SIGKILL');
      });
      const finish = (outcome: Outcome): void => {
        clearInterval(watch);
        child.off('message', finish).off('close', fail);
        resolve(outcome);
      };
      const fail = (code: number | null, signal: string | null): void => {
        const ending = excess ?? `The process ended with ${signal ?? `the code ${code}`}.`;
        finish({ verdict: 'fault', detail: `${ending}\n${this.#log}` });
      };
      child.once('message', finish).once('close', fail);
      // If the child has just ended, `close` reports it.
      child.send(request, () => {});
    });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const child = this.#child;
    if (child?.kill('SIGKILL')) await once(child, 'close');
    rmSync(this.#folder, { recursive: true });
  }

  #start(): ChildProcess {
    const child = fork(this.#script, [this.#folder], {
      execArgv: [`--max-old-space-size=${this.#caps.heapMegabytes}`, '--enable-source-maps'],
      env: { ...process.env, TENSORPORT_COMPILE_CACHE: 'off' },
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    child.stderr?.on('data', (chunk) => {
      this.#log = (this.#log + chunk).slice(0, MAX_LOG_LENGTH);
    });
    return child.once('close', () => {
      this.#child = undefined;
    });
  }

  #watch(child: ChildProcess, stop: (excess: string) => void): NodeJS.Timeout {
    const { processorSeconds, clockSeconds, residentMegabytes } = this.#caps;
    const start = performance.now();
    let first: number | undefined;
    return setInterval(() => {
      const { seconds, megabytes } = usageOf(child);
      first ??= seconds;
      if (megabytes > residentMegabytes) stop(`It took over ${residentMegabytes} MB.`);
      if (seconds - first > processorSeconds) stop(`It computed for over ${processorSeconds} s.`);
      if (performance.now() - start > clockSeconds * 1000) stop(`It hung for ${clockSeconds} s.`);
    }, WATCH_MILLISECONDS);
  }
}

/** Zeros for a process that has ended. */
function usageOf({ pid, exitCode, signalCode }: ChildProcess): {
  seconds: number;
  megabytes: number;
} {
  if (exitCode !== null || signalCode !== null) return { seconds: 0, megabytes: 0 };
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  const [user = 0, system = 0] = stat.slice(stat.lastIndexOf(')')).split(' ').slice(12).map(Number);
  const resident = /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1];
  return { seconds: (user + system) / TICKS_PER_SECOND, megabytes: Number(resident ?? 0) / 1024 };
}
