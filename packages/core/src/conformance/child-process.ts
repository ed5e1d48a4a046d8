import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { serialize } from 'node:v8';
import { expect } from 'vitest';
import { PATIENCE_MILLISECONDS } from './effort.js';
import type { Reports } from './scenarios/main.js';
import { type Setup, scenarioPrograms } from './scenarios/stage.js';
import type { Subject } from './subject.js';

const MAIN = fileURLToPath(new URL('./scenarios/main.js', import.meta.url));

/** Node can deadlock at exit while V8 compiles on another thread, which is no fault of a backend's. */
const NODE_FLAGS = ['--no-concurrent-recompilation', '--no-concurrent-sparkplug'];

/** How a scenario's process ended. */
export interface Ending<R> {
  /** Its exit code, or the signal that killed it. */
  readonly status: number | string | null;
  /** All that it printed, on either stream. */
  readonly output: string;
  readonly report: R | undefined;
}

/** Plays a scenario in a new process. One that hangs ends by SIGKILL. */
export function play<S extends keyof Reports>(
  subject: Subject,
  scenario: S,
  environment: NodeJS.ProcessEnv = {},
): Ending<Reports[S]> {
  const setupPath = join(subject.folder, 'setup');
  const setup: Setup = {
    scenario,
    module: subject.module,
    clientOptions: subject.options.clientOptions,
    programs: subject.runsPrograms ? sendable(scenarioPrograms(subject.programs)) : undefined,
    reportPath: join(subject.folder, 'report.json'),
  };
  writeFileSync(setupPath, serialize(setup));
  rmSync(setup.reportPath, { force: true });
  const words = [...NODE_FLAGS, MAIN, setupPath];
  const { status, signal, stdout, stderr } = spawnSync(process.execPath, words, {
    env: { ...process.env, ...environment },
    encoding: 'utf8',
    timeout: PATIENCE_MILLISECONDS,
    killSignal: 'SIGKILL',
  });
  const report = existsSync(setup.reportPath)
    ? JSON.parse(readFileSync(setup.reportPath, 'utf8'))
    : undefined;
  return { status: signal ?? status, output: stdout + stderr, report };
}

/** Plays a scenario that must end by itself, cleanly and in silence, and gives its report. */
export function playQuietly<S extends keyof Reports>(
  subject: Subject,
  scenario: S,
  environment?: NodeJS.ProcessEnv,
): Reports[S] {
  const { report, ...ending } = play(subject, scenario, environment);
  expect(ending).toEqual({ status: 0, output: '' });
  expect(report, 'the report of a scenario that reached its end').toBeDefined();
  return report as Reports[S];
}

function sendable<T>(value: T): T | undefined {
  try {
    return structuredClone(value);
  } catch {
    return undefined;
  }
}
