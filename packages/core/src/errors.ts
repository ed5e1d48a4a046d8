import { inspect, types } from 'node:util';

/**
 * What kind of thing went wrong. Later releases may add codes.
 * @public
 */
export type ErrorCode =
  | 'INVALID_ARGUMENT'
  | 'DISPOSED'
  | 'NOT_FOUND'
  | 'BAD_FILE'
  | 'LIMIT_EXCEEDED'
  | 'UNSUPPORTED'
  | 'COMPILE_FAILED'
  | 'INCOMPATIBLE_ARTIFACT'
  | 'OUT_OF_MEMORY'
  | 'BACKEND_NOT_INSTALLED'
  | 'RUNTIME_NOT_FOUND'
  | 'NO_DEVICE'
  | 'DEVICE_ERROR'
  | 'INTERNAL';

/**
 * The error that every tensorport package throws. Its message reads `CODE: detail fix`.
 * @public
 */
export class TensorportError extends Error {
  override readonly name: string = 'TensorportError';
  /** The part to branch on. The wording of the rest may change between releases. */
  readonly code: ErrorCode;
  /** What went wrong, without the code and the fix. */
  readonly detail: string;
  /** What to do about it, where that is known. */
  readonly fix: string | undefined;

  constructor(code: ErrorCode, detail: string, options: { fix?: string; cause?: unknown } = {}) {
    super(`${code}: ${detail}${options.fix ? ` ${options.fix}` : ''}`, options);
    this.code = code;
    this.detail = detail;
    this.fix = options.fix;
  }
}

/**
 * An `INVALID_ARGUMENT` error that says what `subject` must be and shows what came instead.
 * @public
 */
export function invalidArgument(subject: string, expected: string, got: unknown): TensorportError {
  return new TensorportError(
    'INVALID_ARGUMENT',
    `${subject} must be ${expected}, but is ${preview(got)}.`,
  );
}

/**
 * The message of anything that was thrown.
 * @public
 */
export function messageOf(error: unknown): string {
  if (error instanceof TensorportError) return error.detail;
  return error instanceof Error || types.isNativeError(error) ? error.message : preview(error);
}

const MAX_PREVIEW_LENGTH = 200;

function preview(value: unknown): string {
  const text = inspect(value, {
    depth: 0,
    maxArrayLength: 8,
    maxStringLength: 60,
    compact: true,
    breakLength: Number.POSITIVE_INFINITY,
  });
  // `inspect` limits neither an object's keys nor an error's stack.
  const line = text.slice(0, MAX_PREVIEW_LENGTH).split('\n')[0];
  return line === text ? text : `${line}…`;
}

/**
 * A name from a file, safe to print.
 * @public
 */
export function quote(name: string): string {
  const shown = name.length > MAX_PREVIEW_LENGTH ? `${name.slice(0, MAX_PREVIEW_LENGTH)}…` : name;
  return JSON.stringify(shown);
}
