// The bytes around a saved model's header and body. docs/architecture.md describes them.

import { TensorportError } from '@tensorport/core';
import { checkFolderOf, inSlices, paced, SLICE_BYTES } from '@tensorport/core/backend';
import type { SavedFile } from './file.js';
import type { Extent, Header } from './header.js';
import { isHeader } from './header-form.js';

const MAGIC = Buffer.from('TPORTMDL');
/** A file of code has the first, which every release reads, and a file of source has the second. */
const VERSIONS = { code: 1, source: 2 } as const;
const AT = { version: 8, checksum: 12, bodyChecksum: 16, headerLength: 20, header: 24 } as const;
/** Of the body, and of each part in it: enough for any runtime to borrow a weight in place. */
const ALIGNMENT = 64;
/** The header is parsed in one go, on the event loop. */
const MAX_HEADER_BYTES = 16 << 20;
/** How much is paged in at a time, ahead of the checksum. */
const CHUNK_BYTES = 16 << 20;

/** Most processes never open a saved model, and so start without zlib. */
function crc32(bytes: Uint8Array, start?: number): number {
  return process.getBuiltinModule('node:zlib').crc32(bytes, start);
}

export function aligned(offset: number): number {
  return Math.ceil(offset / ALIGNMENT) * ALIGNMENT;
}

/** Continues a CRC-32 over `bytes`, between turns of the event loop. */
export async function checksum(
  bytes: Uint8Array,
  start: number,
  signal: AbortSignal | undefined,
): Promise<number> {
  let sum = start;
  const add = (from: number, to: number): void => {
    sum = crc32(bytes.subarray(from, to), sum);
  };
  await paced(inSlices(bytes.length, SLICE_BYTES, add), signal);
  return sum;
}

function versionOf({ source }: Header): number {
  return source ? VERSIONS.source : VERSIONS.code;
}

/** All that comes before the body. Its length does not depend on `bodyChecksum`. */
export function encodeHeader(header: Header, bodyChecksum: number): Buffer {
  const json = Buffer.from(JSON.stringify(header));
  if (json.length > MAX_HEADER_BYTES) {
    const detail = `a saved model's header has at most ${MAX_HEADER_BYTES} bytes, but this one needs ${json.length}.`;
    throw new TensorportError('LIMIT_EXCEEDED', detail, { fix: 'Save for fewer shapes.' });
  }
  const bytes = Buffer.alloc(aligned(AT.header + json.length));
  bytes.set(MAGIC);
  bytes.writeUInt32LE(versionOf(header), AT.version);
  bytes.writeUInt32LE(bodyChecksum, AT.bodyChecksum);
  bytes.writeUInt32LE(json.length, AT.headerLength);
  bytes.set(json, AT.header);
  bytes.writeUInt32LE(crc32(bytes.subarray(AT.bodyChecksum)), AT.checksum);
  return bytes;
}

/**
 * Whether a file starts as what `model.save` writes.
 * @public
 */
export function isSavedModel({ head }: Pick<SavedFile, 'head'>): boolean {
  return MAGIC.equals(head.subarray(0, MAGIC.length));
}

/** The one name that tells whoever loads a file that it may hold machine code. */
export function isNamedSaved(path: string): boolean {
  return path.endsWith('.tpm');
}

/** Throws unless a model can be saved there. People take a file that is named as ONNX for just that. */
export async function checkDestination(path: string): Promise<void> {
  if (/\.onnx$/i.test(path)) {
    const detail = `${path} is named as ONNX, but a saved model has a format of its own, and may hold machine code.`;
    throw new TensorportError('INVALID_ARGUMENT', detail, { fix: 'End its name in .tpm.' });
  }
  await checkFolderOf(path);
}

/** A saved model's file, whose header is known to be whole. */
export class Container {
  readonly #file: SavedFile;
  readonly #bodyAt: number;
  readonly #bodyChecksum: number;
  readonly header: Header;

  static async open(file: SavedFile, signal: AbortSignal | undefined): Promise<Container> {
    const fields = Buffer.from(file.head);
    if (fields.length < AT.header) throw damaged(file, 'is cut short, within its header');
    const version = fields.readUInt32LE(AT.version);
    if (version !== VERSIONS.code && version !== VERSIONS.source) {
      const detail = `${file.name} has format version ${version}, but this release reads 1 and ${VERSIONS.source}.`;
      throw new TensorportError('INCOMPATIBLE_ARTIFACT', detail, {
        fix: 'Upgrade @tensorport/onnx, or save the model again with this release.',
      });
    }
    const bodyAt = aligned(AT.header + fields.readUInt32LE(AT.headerLength));
    if (bodyAt > file.byteLength) throw damaged(file, 'is cut short, within its header');
    const sum = await checksumOf(file, AT.bodyChecksum, bodyAt, signal);
    if (sum !== fields.readUInt32LE(AT.checksum)) {
      throw damaged(file, "is damaged: its header's checksum does not match");
    }
    return new Container(file, fields, bodyAt);
  }

  private constructor(file: SavedFile, fields: Buffer, bodyAt: number) {
    this.#file = file;
    this.#bodyAt = bodyAt;
    this.#bodyChecksum = fields.readUInt32LE(AT.bodyChecksum);
    const byteLength = fields.readUInt32LE(AT.headerLength);
    if (byteLength > MAX_HEADER_BYTES) throw damaged(file, `has a header of ${byteLength} bytes`);
    const json = new TextDecoder().decode(file.bytes({ byteOffset: AT.header, byteLength }));
    const header: unknown = this.interpret(() => JSON.parse(json));
    if (!isHeader(header, ALIGNMENT) || versionOf(header) !== fields.readUInt32LE(AT.version))
      throw damaged(file, 'has a header that cannot be read');
    this.header = header;
    const expected = bodyAt + header.bodyLength;
    if (file.byteLength !== expected) {
      const problem = file.byteLength < expected ? 'is cut short' : 'is damaged';
      throw damaged(file, `${problem}: it has ${file.byteLength} bytes, and not ${expected}`);
    }
  }

  /** Throws unless the executables and the weights are as they were written. */
  async verify(signal: AbortSignal | undefined): Promise<void> {
    const sum = await checksumOf(this.#file, this.#bodyAt, this.#file.byteLength, signal);
    if (sum === this.#bodyChecksum) return;
    throw damaged(this.#file, 'is damaged: the checksum of its code and weights does not match');
  }

  /** A view of a part of the body, which devices can borrow. */
  view(part: Extent): Uint8Array {
    return this.#file.bytes(this.locate(part));
  }

  /** Where a part of the body is in the file. */
  locate({ byteOffset, byteLength }: Extent): Extent {
    return { byteOffset: this.#bodyAt + byteOffset, byteLength };
  }

  /** The error for a header that does not describe its executables. */
  disagreement(): TensorportError {
    return damaged(this.#file, 'is damaged: its header and its code disagree');
  }

  /** Runs `read`, and blames the file if the header turns out to have the wrong form. */
  interpret<T>(read: () => T): T {
    try {
      return read();
    } catch {
      throw damaged(this.#file, 'has a header that cannot be read');
    }
  }
}

/** Another thread pages in each chunk while the one before it is summed. */
async function checksumOf(
  file: SavedFile,
  start: number,
  end: number,
  signal: AbortSignal | undefined,
): Promise<number> {
  const chunkAt = (at: number): Extent => ({
    byteOffset: Math.min(at, end),
    byteLength: Math.max(0, Math.min(CHUNK_BYTES, end - at)),
  });
  let sum = 0;
  await file.prefetch(chunkAt(start));
  for (let at = start; at < end; at += CHUNK_BYTES) {
    const chunk = file.bytes(chunkAt(at));
    [, sum] = await Promise.all([
      file.prefetch(chunkAt(at + CHUNK_BYTES)),
      checksum(chunk, sum, signal),
    ]);
  }
  return sum;
}

function damaged({ name }: SavedFile, problem: string): TensorportError {
  return new TensorportError('BAD_FILE', `${name} ${problem}.`, {
    fix: 'Copy it again, or save the model again.',
  });
}
