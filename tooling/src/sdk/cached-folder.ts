import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { access, constants, mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { ToolingError } from '../errors.js';

/** How to make one folder of the SDK cache. */
export interface Recipe {
  readonly name: string;
  /** All that decides the contents, so that a changed pin never finds an old folder. */
  readonly key: unknown;
  /** Creates `target`. What it leaves in the empty folder `scratch` is removed. */
  make(target: string, scratch: string): Promise<void>;
}

/**
 * Returns a recipe's folder, and makes it first if the cache lacks it.
 *
 * The folder appears through a single rename, so it is either complete or absent, however many
 * processes fetch at once and whenever one of them is killed.
 */
export async function cachedFolder(recipe: Recipe): Promise<string> {
  const directory = folderOf(recipe);
  if (!existsSync(directory)) {
    await prepareCache(dirname(directory));
    await using _turn = await waitForTurn(directory);
    if (!existsSync(directory)) {
      await install(recipe, directory);
    }
  }
  await removeAbandonedAttempts(directory);
  return directory;
}

/** Where a recipe's folder is, or will be once it is made. */
export function folderOf({ name, key }: Pick<Recipe, 'name' | 'key'>): string {
  const digest = createHash('sha256').update(JSON.stringify(key)).digest('hex');
  return join(cacheDirectory(), `${name}-${digest.slice(0, 8)}`);
}

function cacheDirectory(): string {
  const workspaceRoot = resolve(import.meta.dirname, '../../..');
  // Each build task runs in its own package, and a relative path must mean the same to them all.
  return resolve(workspaceRoot, process.env.TENSORPORT_SDK_CACHE || '.sdk');
}

async function prepareCache(cache: string): Promise<void> {
  try {
    await mkdir(cache, { recursive: true });
    await access(cache, constants.W_OK);
  } catch (cause) {
    throw new ToolingError(
      `The SDK cache ${cache} cannot be written. Set TENSORPORT_SDK_CACHE to a folder that can.`,
      { cause },
    );
  }
}

/**
 * Spares parallel builds from downloading the same archive twice. The cache stays correct without
 * the lock, so losing it is no error.
 */
async function waitForTurn(directory: string): Promise<AsyncDisposable> {
  // Importing it adds listeners for SIGTERM and others, which would hide how a process under test
  // takes those signals. Such a process finds its folders made, and never comes here.
  const { lock } = await import('proper-lockfile');
  const release = await lock(directory, {
    realpath: false,
    stale: 5000,
    retries: { forever: true, minTimeout: 250, maxTimeout: 250 },
    onCompromised: () => {},
  });
  return { [Symbol.asyncDispose]: () => release().catch(() => {}) };
}

async function install(recipe: Recipe, directory: string): Promise<void> {
  const attempt = await mkdtemp(attemptPrefix(directory));
  try {
    const unpacked = join(attempt, 'unpacked');
    await recipe.make(unpacked, attempt);
    await rename(unpacked, directory);
  } catch (error) {
    // Another process that finishes first makes this attempt fail, and also makes it needless.
    if (!existsSync(directory)) {
      throw error;
    }
  } finally {
    await rm(attempt, { recursive: true, force: true });
  }
}

function attemptPrefix(directory: string): string {
  return `${directory}.partial-`;
}

/** Once `directory` exists no attempt can become it, so even one in progress is safe to remove. */
async function removeAbandonedAttempts(directory: string): Promise<void> {
  const cache = dirname(directory);
  const paths = (await readdir(cache)).map((name) => join(cache, name));
  const attempts = paths.filter((path) => path.startsWith(attemptPrefix(directory)));
  // A folder that cannot be removed now is tried again by the next call.
  await Promise.allSettled(attempts.map((path) => rm(path, { recursive: true, force: true })));
}
