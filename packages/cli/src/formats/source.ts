import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { type ErrorCode, TensorportError } from '@tensorport/core';
import { fileError } from '@tensorport/core/backend';

/** A file that ends no sooner, such as a device, cannot fill the memory. */
const MAX_BYTES = 2 ** 31;

/** The contents of a file of inputs, and what errors call it. */
export interface Source {
  readonly name: string;
  readonly bytes: Buffer;
}

/** Reads a file or a pipe. `-` is standard input. */
export async function readSource(path: string): Promise<Source> {
  const name = path === '-' ? 'standard input' : path;
  const tooLarge = refusal({ name }, `has more than ${MAX_BYTES} bytes`, {
    code: 'LIMIT_EXCEEDED',
  });
  const chunks: Buffer[] = [];
  let length = 0;
  try {
    if (path !== '-' && (await stat(path)).size > MAX_BYTES) throw tooLarge;
    for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
      length += chunk.length;
      if (length > MAX_BYTES) throw tooLarge;
      chunks.push(chunk);
    }
  } catch (error) {
    throw fileError(`${name} cannot be read`, error);
  }
  if (length === 0) throw refusal({ name }, 'is empty');
  return { name, bytes: Buffer.concat(chunks) };
}

/** An error that names the file. Its code is `BAD_FILE` unless another is given. */
export function refusal(
  { name }: Pick<Source, 'name'>,
  problem: string,
  { code = 'BAD_FILE', fix }: { code?: ErrorCode; fix?: string } = {},
): TensorportError {
  return new TensorportError(code, `${name} ${problem}.`, { fix });
}
