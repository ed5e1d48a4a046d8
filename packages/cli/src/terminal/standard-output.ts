import { createWriteStream } from 'node:fs';
import { Socket } from 'node:net';
import type { Writable } from 'node:stream';

/**
 * Standard output, as a stream that fails unless all is written. To a file, `process.stdout` makes one
 * system call for each write, and drops what that leaves over.
 */
export function standardOutput(): Writable {
  const { fd } = process.stdout;
  const stream: Writable = process.stdout;
  return stream instanceof Socket ? stream : createWriteStream('', { fd, autoClose: false });
}
