import { createWriteStream } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { extract } from 'tar';
import yauzl, { type Entry } from 'yauzl';
import { ToolingError } from '../errors.js';
import type { Sdk } from './pins.js';

/** Where in the SDK's folder a file of the archive goes, or undefined if it is not wanted. */
type Place = (name: string) => string | undefined;

/** Unpacks the given members of an archive into `directory`. Each of them must be there. */
export async function unpackMembers(
  archive: string,
  members: Sdk['members'],
  directory: string,
): Promise<void> {
  const missing = new Set(Object.keys(members));
  const place: Place = (name) => {
    const match = Object.entries(members).find(([member]) => coversFile(member, name));
    if (!match) return undefined;
    missing.delete(match[0]);
    return join(match[1], name.slice(match[0].length));
  };
  await (/\.(crate|tgz)$/.test(archive) ? untar : unzip)(archive, place, directory);
  if (missing.size > 0) {
    throw new ToolingError(
      `${basename(archive)} has no ${[...missing].join(', ')}. Correct the SDK's members.`,
    );
  }
}

async function unzip(archive: string, place: Place, directory: string): Promise<void> {
  const zip = await yauzl.openPromise(archive);
  for await (const entry of zip.eachEntry()) {
    const relative = place(entry.fileName);
    if (relative === undefined) continue;
    const path = join(directory, relative);
    await mkdir(dirname(path), { recursive: true });
    const contents = await zip.openReadStreamPromise(entry);
    await pipeline(contents, createWriteStream(path, { mode: permissions(entry) }));
  }
}

async function untar(archive: string, place: Place, directory: string): Promise<void> {
  await mkdir(directory, { recursive: true });
  await extract({
    file: archive,
    cwd: directory,
    strict: true,
    preserveOwner: false,
    filter: (name) => place(name) !== undefined,
    onReadEntry(entry) {
      entry.path = place(entry.path) as string;
    },
  });
}

function coversFile(member: string, name: string): boolean {
  return !name.endsWith('/') && (member.endsWith('/') ? name.startsWith(member) : name === member);
}

/** Keeps only whether the file is executable, since some wheels let everyone write to theirs. */
function permissions(entry: Entry): number {
  const unixMode = entry.externalFileAttributes >>> 16;
  return unixMode & 0o100 ? 0o755 : 0o644;
}
