// Which files a model may name. An unpacked upload chooses both the names and the links.

import { realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, posix, relative, sep } from 'node:path';
import { quote, TensorportError } from './errors.js';
import { fileError, throwIfShortage } from './system-errors.js';

/**
 * A file that a model names, such as its external data or a shard.
 * @public
 */
export interface ModelPart {
  /** As the model spells it. */
  readonly location: string;
  /** What errors call it, such as `external data`. */
  readonly role: string;
  /** The absolute path of the folder that it must lie in, or below. */
  readonly folder: string;
  /** The absolute path of the file that names it. For bytes, what errors call them. */
  readonly owner: string;
}

/**
 * Finds a part: `path` is in `folder`, and `realPath`, the one to open, has no links. It throws
 * `BAD_FILE` if the location, or a link on the way, leads out of the folder. Only a Hugging Face
 * cache may do that, to its own blobs. A missing part is `NOT_FOUND`.
 * @public
 */
export async function locatePart(part: ModelPart): Promise<{ path: string; realPath: string }> {
  const { location, role, folder, owner } = part;
  const outside = `${owner} names the ${role} ${quote(location)}, which is not inside its folder`;
  const name = posix.normalize(location.replaceAll('\\', '/'));
  if (/^(\/|[a-z]:|\.\.?(\/|$))|\0/i.test(name)) {
    throw new TensorportError('BAD_FILE', `${outside}.`);
  }
  const path = join(folder, name);
  const [realFolder, realPath] = await Promise.all([realpath(folder), realpath(path)]).catch(
    (cause: unknown) => {
      throw unreachable(`the ${role} ${path} of ${owner}`, cause);
    },
  );
  if (contains(realFolder, realPath) || (await isOwnBlob(realPath, realFolder, owner))) {
    return { path, realPath };
  }
  throw new TensorportError('BAD_FILE', `${outside}: a symbolic link leads out of it.`, {
    fix: 'If you trust the model, put the file itself in the place of the link.',
  });
}

function unreachable(subject: string, cause: unknown): TensorportError {
  throwIfShortage(`${subject} cannot be found`, cause);
  const { code, message } = cause as NodeJS.ErrnoException;
  if (code !== 'ENOENT' && code !== 'ENOTDIR') {
    return new TensorportError('BAD_FILE', `${subject} cannot be found: ${message}.`, { cause });
  }
  return new TensorportError('NOT_FOUND', `${subject} is missing.`, {
    fix: 'Download it into that place.',
  });
}

function contains(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/**
 * Whether `file` is a blob of the repository that `folder` is a snapshot of. Both paths are real, so
 * an upload that imitates the layout reaches only a `blobs` that it brought along.
 */
async function isOwnBlob(file: string, folder: string, owner: string): Promise<boolean> {
  const blobs = dirname(file);
  const repository = dirname(blobs);
  if (basename(blobs) !== 'blobs' || !contains(repository, folder)) return false;
  const isNamedSo = /^(models|datasets|spaces)--/.test(basename(repository));
  if (isNamedSo && contains(join(repository, 'snapshots'), folder)) return true;
  // A cache under other names holds the model itself, unlike a `blobs` that lies near an upload.
  if (!isAbsolute(owner)) return false;
  const realOwner = await realpath(owner).catch((cause: unknown) => {
    throw fileError(`${owner} cannot be found`, cause);
  });
  return dirname(realOwner) === blobs;
}
