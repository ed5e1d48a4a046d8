import { createHash } from 'node:crypto';
import { open, stat } from 'node:fs/promises';
import { TensorportError } from '@tensorport/core';

/** A library's first pages hold its build ID and the size of each of its parts. */
const HEAD_BYTES = 64 * 1024;

/** How a 64-bit, little-endian ELF file starts. */
const MAGIC = Buffer.from('\x7fELF\x02\x01', 'latin1');
const HEADER = { type: 16, machine: 18, segments: 32, segmentCount: 56, size: 64 } as const;
const SEGMENT = { offset: 8, length: 32, size: 56 } as const;
const SHARED_OBJECT = 3;
const MACHINES: Readonly<Record<number, string>> = { 62: 'x64', 183: 'arm64' };

/**
 * Checks that a file is a whole shared library for this processor. It returns an ID that tells
 * builds apart, and is the same for copies of one.
 */
export async function checkLibrary(path: string): Promise<string> {
  // Opening a pipe would wait for a writer.
  const stats = await stat(path);
  if (!stats.isFile()) throw notALibrary(path, stats.isDirectory() ? 'a folder' : 'not a file');
  const head = await readHead(path);
  checkHeader(path, head, stats.size);
  // The loader maps segments without looking at the file's size, and then dies of SIGBUS.
  const needed = mappedBytes(path, head);
  if (stats.size < needed) {
    throw new TensorportError(
      'BAD_FILE',
      `${path} is cut short: it must have at least ${needed} bytes, but has ${stats.size}.`,
      { fix: 'Install it again.' },
    );
  }
  return createHash('sha256').update(`${stats.size}`).update(head).digest('hex').slice(0, 16);
}

/** A shorter file is padded with zeros. */
async function readHead(path: string): Promise<Buffer> {
  const file = await open(path);
  try {
    return (await file.read({ buffer: Buffer.alloc(HEAD_BYTES) })).buffer;
  } finally {
    await file.close();
  }
}

function checkHeader(path: string, head: Buffer, size: number): void {
  const isElf = size >= HEADER.size && head.subarray(0, MAGIC.length).equals(MAGIC);
  if (!isElf || head.readUInt16LE(HEADER.type) !== SHARED_OBJECT) {
    throw notALibrary(path, `another kind of file, of ${size} bytes`);
  }
  const machine = MACHINES[head.readUInt16LE(HEADER.machine)] ?? 'another processor';
  if (machine !== process.arch) {
    throw new TensorportError(
      'UNSUPPORTED',
      `${path} must be built for ${process.arch}, but is built for ${machine}.`,
      { fix: 'Install it on this machine instead of copying it.' },
    );
  }
}

function mappedBytes(path: string, head: Buffer): number {
  const start = Number(head.readBigUInt64LE(HEADER.segments));
  const tableEnd = start + head.readUInt16LE(HEADER.segmentCount) * SEGMENT.size;
  if (tableEnd > head.length) throw notALibrary(path, 'an ELF file with a damaged header');
  let end = tableEnd;
  for (let at = start; at < tableEnd; at += SEGMENT.size) {
    const offset = head.readBigUInt64LE(at + SEGMENT.offset);
    end = Math.max(end, Number(offset + head.readBigUInt64LE(at + SEGMENT.length)));
  }
  return end;
}

function notALibrary(path: string, actual: string): TensorportError {
  return new TensorportError('BAD_FILE', `${path} must be a shared library, but is ${actual}.`, {
    fix: 'Give the path of the .so file.',
  });
}
