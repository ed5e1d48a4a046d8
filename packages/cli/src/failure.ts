import { type ErrorCode, TensorportError } from '@tensorport/core';
import { messageOf } from '@tensorport/core/backend';
import { oneLine } from './terminal/text.js';

/** An error as plain data. */
export interface Failure {
  readonly code: ErrorCode;
  readonly reason: string;
  readonly fix?: string | undefined;
}

export const NO_MODEL_BACKEND: Failure = {
  code: 'BACKEND_NOT_INSTALLED',
  reason: 'no backend that can run a model is usable.',
  fix: 'Install @tensorport/cpu.',
};

const EXIT_CODES: Readonly<Partial<Record<ErrorCode, number>>> = {
  INVALID_ARGUMENT: 2,
  NOT_FOUND: 3,
  BAD_FILE: 3,
  INCOMPATIBLE_ARTIFACT: 3,
  UNSUPPORTED: 4,
  COMPILE_FAILED: 4,
  BACKEND_NOT_INSTALLED: 5,
  RUNTIME_NOT_FOUND: 5,
  NO_DEVICE: 5,
  LIMIT_EXCEEDED: 6,
  OUT_OF_MEMORY: 6,
};

export const EXIT_CODES_HELP = `
Exit codes:
  0    success
  1    a device failed, or a fault in tensorport
  2    a wrong argument, or inputs that do not suit the model
  3    a file is missing, damaged or made for another runtime
  4    something is not supported, or does not compile
  5    no usable backend
  6    out of memory or disk space, or over a limit
  130  interrupted (141: the reader of the output has gone, 143: terminated)`;

export function exitCodeOf({ code }: Failure): number {
  return EXIT_CODES[code] ?? 1;
}

/** Whether the backend itself is unusable, whatever it is asked to do. */
export function isAboutBackend(failure: Failure): boolean {
  return exitCodeOf(failure) === exitCodeOf(NO_MODEL_BACKEND);
}

export function failureOf(error: unknown): Failure {
  if (!(error instanceof TensorportError)) return { code: 'INTERNAL', reason: messageOf(error) };
  return { code: error.code, reason: error.detail, fix: error.fix };
}

export function formatFailure({ code, reason, fix = '' }: Failure): string {
  return oneLine(`${code}: ${reason} ${fix}`);
}

/** The same error, with `place` in front to say where it arose. */
export function within(place: string, error: unknown): TensorportError {
  const { code, reason, fix } = failureOf(error);
  return new TensorportError(code, `${place}: ${reason}`, { fix });
}

/** A mistake on the command line. */
export function misuse(detail: string, fix?: string): TensorportError {
  return new TensorportError('INVALID_ARGUMENT', detail, { fix });
}
