import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { abortable, messageOf, TensorportError, throwIfShortage } from '@tensorport/core/backend';
import { Workplace } from './workplace.js';

/** One run of the compiler. */
export interface Invocation {
  readonly compiler: string;
  readonly flags: readonly string[];
  readonly input: string | Uint8Array;
  readonly signal: AbortSignal | undefined;
}

export interface Products {
  readonly output: Buffer;
  /** The `.mlir` and `.json` files that the compiler wrote under its working directory, ordered by name. */
  readonly dumps: readonly string[];
}

/** How the compiler and its linker say that the system, and not the program, is at fault. */
const STARVED =
  /: (Too many open files|No space left on device|Disk quota exceeded|File too large)/;

const CANNOT_RUN = "IREE's compiler cannot run";
const MAX_LINE_LENGTH = 400;
const MAX_MESSAGE_LENGTH = 4000;
const MAX_LOG_LENGTH = 1 << 20;

/** Runs the compiler in a folder and a process group of its own, and leaves nothing of either. */
export async function runCompiler(invocation: Invocation): Promise<Products> {
  try {
    await using workplace = await Workplace.open();
    return { output: await runIn(workplace, invocation), dumps: await readDumps(workplace.folder) };
  } catch (cause) {
    invocation.signal?.throwIfAborted();
    if (cause instanceof TensorportError) throw cause;
    throwIfShortage(CANNOT_RUN, cause);
    throw new TensorportError('COMPILE_FAILED', `${CANNOT_RUN}: ${messageOf(cause)}`, {
      cause,
    });
  }
}

async function runIn(workplace: Workplace, invocation: Invocation): Promise<Buffer> {
  const { folder } = workplace;
  const { compiler, flags, input, signal } = invocation;
  signal?.throwIfAborted();
  const env = { ...process.env, TMPDIR: folder, LLVM_DISABLE_SYMBOLIZATION: '1' };
  const child = spawn(compiler, ['-', ...flags], { cwd: folder, env, detached: true });
  if (child.pid === undefined) throw (await once(child, 'error'))[0];
  workplace.watch(child.pid);
  // A linker that outlives the compiler would hold the pipes open.
  child.once('exit', () => killGroup(child));
  // A compiler that fails stops reading, and its status says more than the broken pipe does.
  child.stdin.on('error', () => {}).end(input);
  const ended = Promise.all([buffer(child.stdout), readLog(child.stderr), once(child, 'close')]);
  try {
    const [output, log] = await abortable(ended, signal);
    if (child.exitCode !== 0) throw failure(child, log);
    return output;
  } finally {
    if (child.exitCode === null && child.signalCode === null) killGroup(child);
    await ended.catch(() => {});
    workplace.watch(undefined);
  }
}

function killGroup({ pid }: ChildProcess): void {
  try {
    if (pid !== undefined) process.kill(-pid, 'SIGKILL');
  } catch {
    // The group is empty already.
  }
}

async function readLog(stream: Readable): Promise<string> {
  let log = '';
  for await (const text of stream.setEncoding('utf8')) if (log.length < MAX_LOG_LENGTH) log += text;
  return log;
}

async function readDumps(folder: string): Promise<string[]> {
  const names = (await readdir(folder, { recursive: true })).filter((name) =>
    /\.(mlir|json)$/.test(name),
  );
  const dumps: string[] = [];
  for (const name of names.sort()) dumps.push(await readFile(join(folder, name), 'utf8'));
  return dumps;
}

function failure({ exitCode, signalCode }: ChildProcess, log: string): TensorportError {
  const ending = signalCode ? `was ended by ${signalCode}` : `failed with status ${exitCode}`;
  const lines = log.trim().split('\n');
  const message = cut(
    lines.map((line) => cut(line, MAX_LINE_LENGTH)).join('\n'),
    MAX_MESSAGE_LENGTH,
  );
  const detail = `IREE's compiler ${ending}${message ? `:\n${message}` : '.'}`;
  const isStarved = signalCode === 'SIGXFSZ' || STARVED.test(log);
  return new TensorportError(isStarved ? 'LIMIT_EXCEEDED' : 'COMPILE_FAILED', detail);
}

function cut(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}
