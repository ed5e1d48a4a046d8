import { createHash, subtle } from 'node:crypto';
import { open } from 'node:fs/promises';
import {
  fileError,
  HeldMemory,
  invalidArgument,
  pathOf,
  quote,
  SLICE_BYTES,
  TensorportError,
  writeAt,
} from '@tensorport/core/backend';
import type { Addon, ExternalCopy, ExternalFile } from '../addon.js';
import type { TensorRtProgram } from '../api.js';
import { type Source, sourceInFolder, sourceInMemory } from './external-source.js';

/** Where a model's external files are. */
export type Origin = NonNullable<TensorRtProgram['externalData']>;

export interface ExternalData extends Disposable {
  readonly copy: ExternalCopy;
  /** Of the copy's bytes, and of where each file lies in it. */
  readonly digest: string;
}

/** Each file starts at a multiple of this, so that its tensors are as well aligned as they were. */
const ALIGNMENT = 64;

/** Checks a program's `externalData`. */
export function originOf(given: unknown): Origin {
  const { folder, contents } = (given ?? {}) as { folder?: unknown; contents?: unknown };
  if (folder !== undefined) return { folder: pathOf(folder, 'externalData.folder') };
  if (typeof contents === 'object' && contents !== null) return { contents } as Origin;
  throw invalidArgument('externalData', 'an object with a folder or with contents', given);
}

/**
 * Copies the files that a model names, if there are any. `owner` is the model's path, or what errors
 * call its bytes.
 */
export async function copyExternalData(
  addon: Addon,
  owner: string,
  files: readonly ExternalFile[],
  origin: Origin | undefined,
  signal: AbortSignal | undefined,
): Promise<ExternalData | undefined> {
  if (files.length === 0) return undefined;
  const parts: Part[] = [];
  let byteLength = 0;
  for (const file of files) {
    signal?.throwIfAborted();
    const source = await sourceOf(owner, file, origin);
    parts.push({ location: file.location, offset: byteLength, source });
    byteLength += Math.ceil(source.length / ALIGNMENT) * ALIGNMENT;
  }
  const extents = parts.map(({ source, ...place }) => ({ ...place, length: source.length }));
  const held = await HeldMemory.wait(byteLength, "a copy of the model's external data", signal);
  let file: ExternalCopy['file'] | undefined;
  const dispose = (): void => {
    if (file !== undefined) addon.release(file);
    held[Symbol.dispose]();
  };
  try {
    const { handle, path } = addon.createMemoryFile(byteLength);
    file = handle;
    const digest = await fill(path, parts, signal);
    return { copy: { file, extents }, digest, [Symbol.dispose]: dispose };
  } catch (error) {
    dispose();
    throw fileError("the model's external data cannot be copied", error);
  }
}

interface Part {
  readonly location: string;
  readonly offset: number;
  readonly source: Source;
}

function sourceOf(
  owner: string,
  file: ExternalFile,
  origin: Origin | undefined,
): Source | Promise<Source> {
  const { tensor, location } = file;
  const stored = `the tensor ${quote(tensor)} is stored in ${quote(location)}`;
  if (!origin) {
    const fix = "Pass that file's folder as externalData.";
    throw new TensorportError('INVALID_ARGUMENT', `${stored}.`, { fix });
  }
  return 'folder' in origin
    ? sourceInFolder({ owner, folder: origin.folder, location, role: 'external data' }, stored)
    : sourceInMemory(origin.contents, location, stored);
}

/**
 * Each slice is read once, into a buffer of our own, and is then written and hashed on other threads.
 * So the digest is of the bytes in the copy, whatever happens to their source.
 */
async function fill(
  path: string,
  parts: readonly Part[],
  signal: AbortSignal | undefined,
): Promise<string> {
  const hash = createHash('sha256');
  const buffer = new Uint8Array(SLICE_BYTES);
  const target = await open(path, 'r+');
  try {
    for (const { location, offset, source } of parts) {
      hash.update(JSON.stringify([location, source.length]));
      let position = offset;
      for await (const slice of source.slices(buffer)) {
        signal?.throwIfAborted();
        const [digest] = await Promise.all([
          subtle.digest('SHA-256', slice),
          writeAt(target, slice, position),
        ]);
        hash.update(new Uint8Array(digest));
        position += slice.length;
      }
    }
  } finally {
    await target.close();
  }
  return hash.digest('hex');
}
