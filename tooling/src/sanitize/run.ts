import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { ToolingError } from '../errors.js';
import { type SanitizerName, sanitizers } from './sanitizers.js';

const PRELOAD = fileURLToPath(new URL('./preload.cjs', import.meta.url));

/** What a sanitizer says when it refuses an allocation, which tests ask of it on purpose. */
const REFUSAL = /^==\d+==WARNING: \w+Sanitizer failed to allocate 0x\w+ bytes\n/gm;

/** How a program ended. */
export interface Outcome {
  readonly failed: boolean;
  /** All that it printed. */
  readonly output: string;
  /** What the sanitizer wrote, for each process in which it found something. */
  readonly reports: readonly string[];
}

/**
 * Runs a Node program, such as vitest, whose child processes and their workers all load the
 * sanitized addons. The program itself runs with no sanitizer, and so must load none.
 */
export async function runSanitized(
  name: SanitizerName,
  args: readonly string[],
  cwd: string,
): Promise<Outcome> {
  const folder = await mkdtemp(join(tmpdir(), 'tensorport-sanitize-'));
  try {
    const logs = join(folder, 'logs');
    await mkdir(logs);
    const env = await writeLauncher(name, folder, logs);
    const { failed, all } = await execa(process.execPath, ['--require', PRELOAD, ...args], {
      cwd,
      env,
      stdin: 'ignore',
      all: true,
      reject: false,
    });
    return { failed, output: all, reports: await readReports(logs) };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/**
 * Writes the script that stands for `process.execPath`, and gives the variables that lead to it. It
 * holds every setting itself, because a test may give its child any environment.
 */
async function writeLauncher(
  name: SanitizerName,
  folder: string,
  logs: string,
): Promise<Record<string, string>> {
  const { runtime, options } = sanitizers[name];
  const launcher = join(folder, 'node');
  const logPath = `log_path="${join(logs, 'report')}"`;
  const marks = { TENSORPORT_SANITIZER: name, TENSORPORT_SANITIZED_NODE: launcher };
  const settings = [
    ...Object.entries({ ...marks, LD_PRELOAD: await findLibrary(runtime) }),
    ...Object.entries(options).map(([key, list]) => [key, [...list, logPath].join(':')] as const),
  ];
  const script = [
    '#!/bin/sh',
    ...settings.map(([key, value]) => `export ${key}=${quote(value)}`),
    // Unlike an argument, this also reaches a worker that has `execArgv` of its own.
    `export NODE_OPTIONS=${quote(`--require ${JSON.stringify(PRELOAD)} `)}"$NODE_OPTIONS"`,
    `exec ${quote(process.execPath)} "$@"\n`,
  ];
  await writeFile(launcher, script.join('\n'), { mode: 0o755 });
  return marks;
}

function quote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

async function findLibrary(name: string): Promise<string> {
  const compiler = process.env.CXX || 'g++';
  const { stdout = '' } = await execa(compiler, [`-print-file-name=${name}`], { reject: false });
  if (!isAbsolute(stdout)) {
    throw new ToolingError(`The sanitizers need GCC with ${name}, but ${compiler} has none.`);
  }
  return stdout;
}

async function readReports(logs: string): Promise<string[]> {
  const names = await readdir(logs);
  const texts = await Promise.all(names.map((name) => readFile(join(logs, name), 'utf8')));
  return texts.map((text) => text.replace(REFUSAL, '').trim()).filter((text) => text !== '');
}
