import { type CacheFile, CompileCache, fileError } from '@tensorport/core/backend';
import type { Report } from '../command.js';
import { formatBytes, table } from '../terminal/text.js';

const OFF: Report = {
  json: { enabled: false },
  lines: ['The compile cache is off. To turn it on, set TENSORPORT_COMPILE_CACHE to a folder.'],
};

const EXPOSED =
  'It is not used, because another user can write to its folder. Name a new folder inside that one.';

export async function showCache(): Promise<Report> {
  const cache = CompileCache.fromEnvironment();
  if (!cache) return OFF;
  const { folder, maxBytes } = cache;
  const { entries, byteLength } = totalOf(
    await filesFrom(cache.files(), `the cache ${folder} cannot be listed`),
  );
  const exposed = await cache.isExposed();
  const rows = [
    ['folder', folder],
    ['entries', entries],
    ['size', `${formatBytes(byteLength)} of ${formatBytes(maxBytes)}`],
  ];
  return {
    json: { enabled: true, folder, exposed, entries, byteLength, maxBytes },
    lines: ['Compile cache', ...table(rows), ...(exposed ? [EXPOSED] : [])],
  };
}

export async function clearCache(): Promise<Report> {
  const cache = CompileCache.fromEnvironment();
  if (!cache) return OFF;
  const removed = totalOf(
    await filesFrom(cache.clear(), `the cache ${cache.folder} cannot be cleared`),
  );
  const count = `${removed.entries} ${removed.entries === 1 ? 'entry' : 'entries'}`;
  return {
    json: { enabled: true, folder: cache.folder, removed },
    lines: [`Removed ${count} (${formatBytes(removed.byteLength)}) from ${cache.folder}`],
  };
}

/** A folder that does not exist is empty. */
function filesFrom(files: Promise<CacheFile[]>, problem: string): Promise<CacheFile[]> {
  return files.catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return [];
    throw fileError(problem, error);
  });
}

function totalOf(files: readonly CacheFile[]): { entries: number; byteLength: number } {
  return { entries: files.length, byteLength: files.reduce((sum, { size }) => sum + size, 0) };
}
