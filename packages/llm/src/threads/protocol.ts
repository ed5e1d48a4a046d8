// What passes between a `Thread` and its worker.

import { type ErrorCode, TensorportError } from '@tensorport/core';
import { messageOf } from '@tensorport/core/backend';

/** The functions of a worker, by name. Their arguments and results are copied by structured cloning. */
export type Functions<T> = { readonly [Name in keyof T]: (...args: never[]) => unknown };

export interface Request {
  readonly name: string;
  readonly args: readonly unknown[];
}

interface Failure {
  readonly code: ErrorCode;
  readonly detail: string;
  readonly fix: string | undefined;
  readonly stack: string | undefined;
}

/** The answer to a request. A worker's first answer says whether it has started. */
export type Answer = { readonly value: unknown } | { readonly failure: Failure };

/** Cloning keeps neither an error's class nor its own properties. */
export function failureOf(error: unknown): Failure {
  const { code = 'INTERNAL', fix } = error instanceof TensorportError ? error : {};
  return { code, detail: messageOf(error), fix, stack: (error as Error | undefined)?.stack };
}

export function errorOf({ code, detail, fix, stack }: Failure): TensorportError {
  return new TensorportError(code, detail, code === 'INTERNAL' ? { fix, cause: stack } : { fix });
}
