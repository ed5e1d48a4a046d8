// Reads the small files in a model's folder.

import { readFile, stat } from 'node:fs/promises';
import { TensorportError } from '@tensorport/core';
import { fileError, messageOf, quote } from '@tensorport/core/backend';
import * as v from 'valibot';

const LFS_POINTER = 'version https://git-lfs';
const BOM = Buffer.from('\ufeff');

export function damaged(path: string, problem: string): TensorportError {
  return new TensorportError('BAD_FILE', `${path} is damaged: ${problem}.`);
}

/** A text's bytes after any byte order mark, or undefined if there is no such file. */
export async function readOptionalFile(
  path: string,
  maxBytes: number,
): Promise<Buffer | undefined> {
  const bytes = await readBounded(path, maxBytes).catch((cause: NodeJS.ErrnoException) => {
    if (cause.code === 'ENOENT' || cause.code === 'ENOTDIR') return undefined;
    throw fileError(`${path} cannot be read`, cause);
  });
  if (bytes?.toString('latin1', 0, LFS_POINTER.length) === LFS_POINTER) {
    const problem = `${path} is a Git LFS pointer, not the file itself.`;
    throw new TensorportError('BAD_FILE', problem, { fix: 'Run `git lfs pull`.' });
  }
  return bytes?.subarray(0, BOM.length).equals(BOM) ? bytes.subarray(BOM.length) : bytes;
}

async function readBounded(path: string, maxBytes: number): Promise<Buffer> {
  const file = await stat(path);
  if (!file.isFile()) throw new TensorportError('BAD_FILE', `${path} is no regular file.`);
  if (file.size <= maxBytes) return readFile(path);
  const problem = `${path} has ${file.size} bytes, but the limit is ${maxBytes}.`;
  throw new TensorportError('LIMIT_EXCEEDED', problem);
}

export async function readOptionalJson<T>(
  path: string,
  schema: v.GenericSchema<unknown, T>,
  maxBytes: number,
): Promise<T | undefined> {
  const bytes = await readOptionalFile(path, maxBytes);
  return bytes && checkForm(path, schema, parseJson(path, bytes));
}

export function parseJson(path: string, bytes: Buffer): unknown {
  try {
    return JSON.parse(bytes.toString());
  } catch (cause) {
    throw damaged(path, `it is not JSON (${quote(messageOf(cause))})`);
  }
}

/** `value` is from the file at `path`. */
export function checkForm<T>(path: string, schema: v.GenericSchema<unknown, T>, value: unknown): T {
  const parsed = v.safeParse(schema, value, { abortEarly: true });
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  const place = v.getDotPath(issue);
  throw damaged(
    path,
    `${place ? quote(place) : 'it'} must be ${issue.expected ?? `a valid ${issue.type}`}`,
  );
}
