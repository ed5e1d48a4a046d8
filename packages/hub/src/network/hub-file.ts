// What a hub's headers say of a file.

import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import type { Response } from 'undici';
import { notAHub, Refusal } from './advice.js';

export interface HubFile {
  /** Below the hub's address. */
  readonly url: string;
  readonly size: number | undefined;
  /** A large file's SHA-256, or the name that Git gives a small one. */
  readonly checksum: string | undefined;
  /** Changes whenever the bytes do. A download cannot resume without one. */
  readonly version: string | undefined;
  /** What every response must repeat, where neither a checksum nor a commit vouches for the bytes. */
  readonly stamp: string | undefined;
}

/** `commit` is the one in the URL, if any. */
export function hubFileOf(url: string, response: Response, commit: string | undefined): HubFile {
  const { headers } = response;
  if (response.ok) checkNotPage(url, response);
  const tag = headers.get('X-Linked-ETag') ?? headers.get('ETag');
  // Another server's ETag may look like a checksum, and be none.
  const isHubs = headers.has('X-Linked-ETag') || headers.has('X-Repo-Commit');
  const checksum = isHubs ? tag?.match(/^(?:W\/)?"?([\da-f]{40}|[\da-f]{64})"?$/)?.[1] : undefined;
  const size = countOf(headers.get('X-Linked-Size')) ?? totalOf(response);
  const stamp = checksum || commit ? undefined : stampOf(response);
  const mark = commit ?? stamp;
  return { url, size, checksum, stamp, version: checksum ?? (mark && `${url} ${mark} ${size}`) };
}

/** Throws if a response is of another file than the one that was described. */
export function checkSame({ url, size, stamp }: HubFile, response: Response): void {
  checkNotPage(url, response);
  const isSame = <T>(was: T, is: T): boolean => was === undefined || is === undefined || was === is;
  if (isSame(size, totalOf(response)) && isSame(stamp, stampOf(response))) return;
  throw new Refusal({
    code: 'BAD_FILE',
    reason: 'it changed on the server meanwhile',
    fix: 'Try again.',
  });
}

function stampOf({ headers }: Response): string | undefined {
  return (headers.get('ETag')?.replace(/^W\//, '') ?? headers.get('Last-Modified')) || undefined;
}

/** A network's login page comes with the status 200. */
function checkNotPage(url: string, { headers }: Response): void {
  if (headers.get('Content-Type')?.startsWith('text/html') && !/\.html?$/i.test(url))
    throw notAHub();
}

/** The size of the whole file, of which the response may hold a range. */
export function totalOf({ status, headers }: Response): number | undefined {
  if (status === 206 || status === 416) return countOf(headers.get('Content-Range')?.split('/')[1]);
  const isPlain = (headers.get('Content-Encoding') ?? 'identity') === 'identity';
  return status === 200 && isPlain ? countOf(headers.get('Content-Length')) : undefined;
}

function countOf(text: string | null | undefined): number | undefined {
  return /^\d{1,15}$/.test(text ?? '') ? Number(text) : undefined;
}

/** The name of the blob at `path`, or undefined if it does not match the hub's checksum. */
export async function blobNameOf(
  path: string,
  size: number,
  checksum: string | undefined,
  signal: AbortSignal,
): Promise<string | undefined> {
  // Git hashes a header too, and some mirrors do not.
  const hashes =
    checksum?.length === 40
      ? [createHash('sha1').update(`blob ${size}\0`), createHash('sha1')]
      : [createHash('sha256')];
  for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20, signal })) {
    for (const hash of hashes) hash.update(chunk);
  }
  return hashes.map((hash) => hash.digest('hex')).find((name) => name === (checksum ?? name));
}
