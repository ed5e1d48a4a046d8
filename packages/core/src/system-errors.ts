// What the system's errors mean to a caller. A shortage passes, so it blames no file and no package.

import { closeSync, openSync } from 'node:fs';
import { devNull } from 'node:os';
import { type ErrorCode, messageOf, TensorportError } from './errors.js';

interface Shortage {
  readonly code: ErrorCode;
  readonly fix?: string;
}

const DESCRIPTORS: Shortage = {
  code: 'LIMIT_EXCEEDED',
  fix: 'Close some files or sockets, or raise `ulimit -n`, and try again.',
};
const SPACE: Shortage = { code: 'LIMIT_EXCEEDED' };

const SHORTAGES: Readonly<Record<string, Shortage>> = {
  EMFILE: DESCRIPTORS,
  ENFILE: DESCRIPTORS,
  ENOSPC: SPACE,
  EDQUOT: SPACE,
  EFBIG: SPACE,
  ENOMEM: { code: 'OUT_OF_MEMORY' },
};
const PROCESSES: Shortage = { code: 'LIMIT_EXCEEDED', fix: 'Raise `ulimit -u`, or try again.' };

/** The dynamic loader and the runtimes give no number, only the C library's words for it. */
const NO_DESCRIPTOR = /(?:^|[:(] ?)Too many open files/;

function shortageOf(cause: unknown): Shortage | undefined {
  if (cause instanceof TensorportError) return isShortage(cause) ? cause : undefined;
  const { code = '', syscall } = (cause ?? {}) as NodeJS.ErrnoException;
  if (code === 'EAGAIN' && syscall?.startsWith('spawn')) return PROCESSES;
  if (Object.hasOwn(SHORTAGES, code)) return SHORTAGES[code];
  return code === 'ERR_DLOPEN_FAILED' && NO_DESCRIPTOR.test(messageOf(cause))
    ? DESCRIPTORS
    : undefined;
}

function shortageError(problem: string, cause: unknown): TensorportError | undefined {
  const shortage = shortageOf(cause);
  if (!shortage) return undefined;
  const detail = `${problem}: ${messageOf(cause).replace(/\.$/, '')}.`;
  return new TensorportError(shortage.code, detail, { cause, fix: shortage.fix });
}

/**
 * Whether an error says that something ran out, so that the same call may work later.
 * @public
 */
export function isShortage(error: unknown): error is TensorportError {
  if (!(error instanceof TensorportError)) return false;
  return error.code === 'LIMIT_EXCEEDED' || error.code === 'OUT_OF_MEMORY';
}

/**
 * Throws a coded error, with `problem` before it, if `cause` says that descriptors, processes, disk
 * space or memory ran out. Call it first in a `catch` that would blame, ignore or remember the failure.
 * @public
 */
export function throwIfShortage(problem: string, cause: unknown): void {
  const error = shortageError(problem, cause);
  if (error) throw error;
}

/**
 * Gives an error of the file system a code, and puts `problem` before it. Any other comes back as it is.
 * @public
 */
export function fileError(problem: string, cause: unknown): unknown {
  const { code, syscall, message } = (cause ?? {}) as NodeJS.ErrnoException;
  if (syscall === undefined) return cause;
  const other = code === 'ENOENT' ? 'NOT_FOUND' : 'INVALID_ARGUMENT';
  return (
    shortageError(problem, cause) ??
    new TensorportError(other, `${problem}: ${message}.`, { cause })
  );
}

/** The error that an addon reports. It has `code`, unless its words show a lack of descriptors. */
export function nativeError(code: ErrorCode, detail: string): TensorportError {
  if (!NO_DESCRIPTOR.test(detail)) return new TensorportError(code, detail);
  return new TensorportError(DESCRIPTORS.code, detail, { fix: DESCRIPTORS.fix });
}

/**
 * Throws `LIMIT_EXCEEDED` unless `count` more files can be open at once. For the rest of the process,
 * Node takes a package.json that it could not open for absent, and repeats the failure of an `import`.
 * A `spawn` that fails leaks its pipes. So this comes before each of those.
 * @public
 */
export function checkDescriptors(count: number, problem: string): void {
  const held: number[] = [];
  try {
    while (held.length < count) held.push(openSync(devNull, 'r'));
  } catch (cause) {
    throwIfShortage(problem, cause);
  } finally {
    for (const descriptor of held) closeSync(descriptor);
  }
}
