// One repository's folder, laid out as huggingface_hub does. Each entry appears by one rename.

import {
  copyFile,
  mkdir,
  readdir,
  readFile,
  rename,
  rm,
  stat,
  symlink,
  writeFile,
} from 'node:fs/promises';
import { dirname, join, relative, sep } from 'node:path';
import { temporaryName, throwIfShortage } from '@tensorport/core/backend';
import { cacheFolder } from './environment.js';
import { isCommit, isInnerPath } from './names.js';

export class RepositoryCache {
  readonly #folder: string;

  constructor(repo: string) {
    this.#folder = join(cacheFolder(), `models--${repo.replace('/', '--')}`);
  }

  get blobs(): string {
    return join(this.#folder, 'blobs');
  }

  snapshot(commit: string): string {
    return join(this.#folder, 'snapshots', commit);
  }

  ref(revision: string): string {
    return join(this.#folder, 'refs', revision);
  }

  /** The commit that a revision was last seen at, if any of its files are here. */
  async commitOf(revision: string): Promise<string | undefined> {
    const commit = isCommit(revision) ? revision : (await textOf(this.ref(revision)))?.trim();
    if (!isCommit(commit)) return undefined;
    return (await stat(this.snapshot(commit)).catch(absent)) && commit;
  }

  async holds(commit: string, path: string): Promise<boolean> {
    return (await sizeOf(join(this.snapshot(commit), path))) !== undefined;
  }

  async isKnownAbsent(commit: string, path: string): Promise<boolean> {
    return (await sizeOf(join(this.#folder, '.no_exist', commit, path))) !== undefined;
  }

  /** The files that are here, which may be fewer than the repository has. */
  async held(commit: string): Promise<string[]> {
    const names = await readdir(this.snapshot(commit), { recursive: true }).catch(absent);
    const paths = (names ?? []).map((name) => name.replaceAll(sep, '/'));
    const areFiles = await Promise.all(paths.map((path) => this.holds(commit, path)));
    return paths.filter((_, at) => areFiles[at]);
  }

  /** All of a commit's files, from our own list or from the one that `snapshot_download` keeps. */
  async listing(commit: string): Promise<string[] | undefined> {
    for (const folder of ['.listings', 'trees']) {
      const text = await textOf(join(this.#folder, folder, `${commit}.json`));
      try {
        if (text) return Object.keys(JSON.parse(text).files).filter(isInnerPath);
      } catch {
        // The hub is asked again for a damaged one.
      }
    }
    return undefined;
  }

  setListing(commit: string, paths: readonly string[]): Promise<void> {
    const files = Object.fromEntries(paths.map((path) => [path, {}]));
    return this.#write(
      join(this.#folder, '.listings', `${commit}.json`),
      JSON.stringify({ files }),
    );
  }

  setAbsent(commit: string, path: string): Promise<void> {
    return this.#write(join(this.#folder, '.no_exist', commit, path), '');
  }

  setRef(revision: string, commit: string): Promise<void> {
    return this.#write(this.ref(revision), commit);
  }

  /** Puts a blob in a snapshot. It is copied where the file system or the account has no links. */
  link(commit: string, path: string, blob: string): Promise<void> {
    const place = join(this.snapshot(commit), path);
    return this.#replace(place, (draft) =>
      symlink(relative(dirname(place), blob), draft).catch(() => copyFile(blob, draft)),
    );
  }

  #write(path: string, text: string): Promise<void> {
    return this.#replace(path, (draft) => writeFile(draft, text));
  }

  /** Other programs take every file in `refs` and `snapshots` for an entry, so drafts lie apart. */
  async #replace(path: string, make: (draft: string) => Promise<void>): Promise<void> {
    await mkdir(dirname(path), { recursive: true });
    const draft = join(this.#folder, await temporaryName('.draft'));
    try {
      await make(draft);
      await rename(draft, path);
    } finally {
      await rm(draft, { force: true });
    }
  }
}

/** Undefined for anything but a file, or a link to one. */
export async function sizeOf(path: string): Promise<number | undefined> {
  const stats = await stat(path).catch(absent);
  return stats?.isFile() ? stats.size : undefined;
}

function textOf(path: string): Promise<string | undefined> {
  return readFile(path, 'utf8').catch(absent);
}

function absent(cause: unknown): undefined {
  throwIfShortage("the hub's cache cannot be read", cause);
  return undefined;
}
