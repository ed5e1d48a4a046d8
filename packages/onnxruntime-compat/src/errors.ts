// Errors of the classes that onnxruntime-node throws, and with the words that programs look for in them.

import { TensorportError } from '@tensorport/core';
import { invalidArgument, messageOf } from '@tensorport/core/backend';
import type { Realm } from './realm.js';

/** For each error that is to be no plain `Error`. */
const classNames = new WeakMap<TensorportError, 'TypeError' | 'RangeError'>();

/** What onnxruntime says of a file, by what tensorport says. Libraries then download it again. */
const FILE_PHRASES: readonly (readonly [RegExp, string])[] = [
  [/^NOT_FOUND/, "File doesn't exist"],
  [/^BAD_FILE.*( is empty|no graph)/, 'No graph was found in the protobuf'],
  [/^BAD_FILE.*(is not ONNX|not the (data|weights))/, 'Protobuf parsing failed'],
];

/** An `INVALID_ARGUMENT` that becomes a `TypeError`, or a `RangeError` if `got` is of type `rangeOf`. */
export function wrongValue(
  subject: string,
  expected: string,
  got: unknown,
  rangeOf?: 'number',
): TensorportError {
  const error = invalidArgument(subject, expected, got);
  classNames.set(error, typeof got === rangeOf ? 'RangeError' : 'TypeError');
  return error;
}

/** `cause` as an error of the caller's realm, with the same `code`, `detail` and `fix`. */
export function errorIn({ globals }: Realm, cause: unknown, addition = ''): Error {
  if (!(cause instanceof TensorportError)) return new globals.Error(messageOf(cause), { cause });
  const { message, code, detail, fix } = cause;
  const error = new globals[classNames.get(cause) ?? 'Error'](message + addition, { cause });
  return Object.assign(error, { code, detail, fix });
}

/** Like `errorIn`, for a session that cannot be created. */
export function loadErrorIn(realm: Realm, cause: unknown): Error {
  const [, phrase] =
    FILE_PHRASES.find(([words]) => cause instanceof Error && words.test(cause.message)) ?? [];
  return errorIn(realm, cause, phrase && ` (Load model failed: ${phrase}.)`);
}
