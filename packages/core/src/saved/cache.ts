import type { Stats } from 'node:fs';
import { constants as flags, mkdir, open, rm, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { types } from 'node:util';
import type { AbortOptions, Program } from '../api.js';
import { paced } from '../async/steps.js';
import { messageOf, TensorportError } from '../errors.js';
import { formatType, type TensorType } from '../shape.js';
import { type CacheFile, listFiles, removeScraps, withinSize } from './cache-size.js';
import { digest } from './digest.js';
import type { Origin } from './envelope.js';
import { writeAndRename } from './replace-file.js';

const DEFAULT_MAX_BYTES = 2 ** 30;

/**
 * Names a compile by everything that shapes its result. Constants count by type alone, because
 * compiled code never holds their values.
 */
export async function cacheKey(
  { backend, compiler }: Origin,
  { source, ...program }: Program,
  constants: readonly TensorType[],
  { signal, ...settings }: AbortOptions,
): Promise<string> {
  const facts = [backend, compiler?.fingerprint, program, constants.map(formatType), settings];
  return (await paced(digest([toJson(facts), source]), signal)).toString('hex');
}

function toJson(facts: unknown): string {
  try {
    return JSON.stringify(facts, spellOut);
  } catch (cause) {
    const detail = `a program and its options must be plain data: ${messageOf(cause)}`;
    throw new TensorportError('INVALID_ARGUMENT', detail, { cause });
  }
}

/** A backend's own options may hold values that JSON refuses, or writes all alike. */
function spellOut(_: string, value: unknown): unknown {
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return String(value);
  if (typeof value === 'number' && !Number.isFinite(value)) return String(value);
  return types.isMap(value) || types.isSet(value) ? [...value] : value;
}

/** One place in the cache. Neither method fails: a cache that does not work costs only a compile. */
interface Entry {
  load<T>(open: (saved: Uint8Array) => Promise<T>): Promise<T | undefined>;
  store(save: () => Promise<Uint8Array>): Promise<void>;
}

/**
 * Saved executables in a folder. The least recently used go when it passes its size.
 * @public
 */
export class CompileCache {
  constructor(
    readonly folder: string,
    readonly maxBytes: number,
  ) {}

  /** The cache that the environment asks for, or undefined if it is off or has nowhere to be. */
  static fromEnvironment(): CompileCache | undefined {
    const { TENSORPORT_COMPILE_CACHE: setting, TENSORPORT_COMPILE_CACHE_MB: size } = process.env;
    if (setting === 'off' || size === '0') return undefined;
    const maxBytes = Number(size) > 0 ? Number(size) * 2 ** 20 : DEFAULT_MAX_BYTES;
    try {
      return new CompileCache(
        resolve(setting || join(userCache(), 'tensorport/compile')),
        maxBytes,
      );
    } catch {
      return undefined;
    }
  }

  /** @internal */
  entry(key: string): Entry {
    const path = join(this.folder, `${key}.tpexe`);
    return {
      load: (open) => this.#read(path).then(open).catch(ignore),
      store: (save) => this.#write(path, save).catch(ignore),
    };
  }

  /** The cache's own files, and no other in its folder. Rejects if the folder cannot be listed. */
  files(): Promise<CacheFile[]> {
    return listFiles(this.folder);
  }

  /** Removes what the cache wrote, and gives the entries. The folder stays, and so does all else in it. */
  async clear(): Promise<CacheFile[]> {
    const files = await this.files();
    for (const { path } of files) await rm(path, { force: true });
    await removeScraps(this.folder);
    return files;
  }

  /**
   * Whether another user can write to the folder, and so could put one entry in another's place.
   * Such a cache is neither read nor written.
   */
  async isExposed(): Promise<boolean> {
    const stats = await stat(this.folder).catch(ignore);
    return stats !== undefined && !isPrivate(stats);
  }

  async #read(path: string): Promise<Uint8Array> {
    if (await this.isExposed()) throw new Error(`Others can write to ${this.folder}`);
    return readPrivate(path);
  }

  async #write(path: string, save: () => Promise<Uint8Array>): Promise<void> {
    await makeFolder(this.folder);
    if (await this.isExposed()) return;
    const saved = await save();
    if (saved.length > this.maxBytes) return;
    await withinSize(this.folder, this.maxBytes, { path, size: saved.length }, () =>
      writeAndRename(path, 0o600, (file) => file.writeFile(saved)),
    );
  }
}

/** Node's own recursive `mkdir` never returns where a parent refuses with ENOENT, as /proc does. */
async function makeFolder(path: string): Promise<void> {
  if (await stat(path).catch(ignore)) return;
  if (dirname(path) !== path) await makeFolder(dirname(path));
  await mkdir(path, { mode: 0o700 }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EEXIST') throw error;
  });
}

/** Reads an entry and marks it as used. It is machine code, so nobody else may be able to write it. */
async function readPrivate(path: string): Promise<Uint8Array> {
  // Opening a pipe would otherwise wait for a writer.
  const file = await open(path, flags.O_RDONLY | flags.O_NONBLOCK);
  try {
    const stats = await file.stat();
    if (!stats.isFile() || !isPrivate(stats)) throw new Error(`${path} is not a private file`);
    const now = new Date();
    await file.utimes(now, now).catch(ignore);
    return await file.readFile();
  } finally {
    await file.close();
  }
}

function isPrivate({ uid, mode }: Stats): boolean {
  const user = process.getuid?.();
  return user === undefined || ((uid === user || uid === 0) && (mode & 0o022) === 0);
}

function userCache(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  if (XDG_CACHE_HOME && isAbsolute(XDG_CACHE_HOME)) return XDG_CACHE_HOME;
  if (process.platform === 'win32' && LOCALAPPDATA) return LOCALAPPDATA;
  return join(homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache');
}

function ignore(): undefined {
  return undefined;
}
