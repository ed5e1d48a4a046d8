import type { BigIntStats } from 'node:fs';
import { constants, type FileHandle, lstat, open } from 'node:fs/promises';
import {
  checkNotTransferred,
  fileError,
  invalidArgument,
  isBytes,
  locatePart,
  type ModelPart,
  quote,
  TensorportError,
} from '@tensorport/core/backend';

const { O_NOFOLLOW, O_NONBLOCK, O_RDONLY } = constants;

type Slice = Uint8Array<ArrayBuffer>;

/** The bytes of one external file. */
export interface Source {
  readonly length: number;
  /** Gives them in order, each time in `buffer`. */
  slices(buffer: Slice): Iterable<Slice> | AsyncIterable<Slice>;
}

/** `stored` starts an error, and says which tensor is at `location`. */
export function sourceInMemory(
  contents: Readonly<Record<string, unknown>>,
  location: string,
  stored: string,
): Source {
  if (!Object.hasOwn(contents, location)) {
    throw new TensorportError('NOT_FOUND', `${stored}, which externalData.contents lacks.`);
  }
  const given = contents[location];
  const pieces: unknown[] = Array.isArray(given) ? Array.from(given) : [given];
  if (!pieces.every(isBytes)) {
    throw invalidArgument(
      `the contents of ${quote(location)}`,
      'a Uint8Array, or a list of them',
      given,
    );
  }
  const measured = pieces.map((bytes) => ({ bytes, length: bytes.length }));
  return {
    length: measured.reduce((total, { length }) => total + length, 0),
    *slices(buffer) {
      for (const { bytes, length } of measured) {
        for (let start = 0; start < length; start += buffer.length) {
          checkNotTransferred(bytes, length);
          const part = bytes.subarray(start, Math.min(start + buffer.length, length));
          buffer.set(part);
          yield buffer.subarray(0, part.length);
        }
      }
    },
  };
}

/** A file that changes while it is read is refused, since its bytes would be of two models. */
export async function sourceInFolder(part: ModelPart, stored: string): Promise<Source> {
  const { realPath: path } = await locatePart(part);
  const unreadable = (error: unknown): never => {
    throw fileError(`${stored}, which cannot be read in ${part.folder}`, error);
  };
  const before = await lstat(path, { bigint: true }).catch(unreadable);
  if (!before.isFile()) throw new TensorportError('BAD_FILE', `${stored}, which is not a file.`);
  const length = Number(before.size);
  const changed = (): TensorportError =>
    new TensorportError('BAD_FILE', `${stored}, which changed while it was read.`, {
      fix: 'Build again once the file is complete.',
    });
  return {
    length,
    async *slices(buffer) {
      // A pipe or a link may have taken the file's place since.
      const file = await open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW).catch(unreadable);
      try {
        for (let start = 0; start < length; start += buffer.length) {
          const slice = buffer.subarray(0, length - start);
          if (!(await readAt(file, slice, start))) throw changed();
          yield slice;
        }
        if (!isSameFile(before, await file.stat({ bigint: true }))) throw changed();
      } finally {
        await file.close();
      }
    },
  };
}

/** Gives false if the file ends before `target` is full. */
async function readAt(file: FileHandle, target: Uint8Array, position: number): Promise<boolean> {
  for (let done = 0; done < target.length; ) {
    const { bytesRead } = await file.read(target, done, target.length - done, position + done);
    if (bytesRead === 0) return false;
    done += bytesRead;
  }
  return true;
}

function isSameFile(one: BigIntStats, other: BigIntStats): boolean {
  return (['dev', 'ino', 'size', 'mtimeNs'] as const).every((key) => one[key] === other[key]);
}
