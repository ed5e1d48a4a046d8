import { closeSync, fsync, openSync, rmSync, writeFile } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { downloadFile } from '@huggingface/hub';
import { removeAbandoned, temporaryName } from '@tensorport/core/backend';
import { onExit } from 'signal-exit';
import { adviceFor } from './advice.js';
import { connect } from './connection.js';
import { HubError } from './errors.js';
import { type Progress, type ProgressStream, showProgress } from './progress.js';

/** Options of fetching from the hub. */
export interface FetchOptions {
  /** Stops a download, which then rejects with the signal's reason. */
  readonly signal?: AbortSignal;
  /** Where downloads are announced. Default: stderr. */
  readonly progress?: ProgressStream;
}

interface HubFile {
  readonly repo: string;
  readonly path: string;
  readonly destination: string;
}

/** Downloads one file. Its destination appears only once it is whole. */
export async function download(
  { repo, path, destination }: HubFile,
  { signal, progress: stream = process.stderr }: FetchOptions,
): Promise<void> {
  let progress: Progress | undefined;
  try {
    await using connection = connect(signal);
    const { hubUrl, accessToken, fetch } = connection;
    // Plain HTTP needs no host but the hub and its CDN, and mirrors serve it too.
    const blob = await downloadFile({ repo, path, hubUrl, accessToken, fetch, xet: false });
    if (!blob) throw new HubError('The repository has no such file. Check its path.');
    progress = showProgress(`${repo}/${path}`, blob.size, stream);
    await writeAtomically(destination, countedChunks(blob, progress));
  } catch (cause) {
    signal?.throwIfAborted();
    throw new HubError(`Cannot download ${path} of ${repo}. ${adviceFor(cause)}`, { cause });
  } finally {
    progress?.stop();
  }
}

async function* countedChunks(blob: Blob, progress: Progress): AsyncGenerator<Uint8Array> {
  let received = 0;
  for await (const chunk of blob.stream()) {
    received += chunk.byteLength;
    progress.update(received);
    yield chunk;
  }
  if (received !== blob.size) {
    throw new HubError(`It has ${blob.size} bytes, but ${received} arrived. Try again.`);
  }
}

async function writeAtomically(path: string, chunks: AsyncIterable<Uint8Array>): Promise<void> {
  const folder = dirname(path);
  await mkdir(folder, { recursive: true });
  await removeAbandoned(folder, /^\.download-/);
  const partial = join(folder, await temporaryName('.download'));
  const discard = (): void => rmSync(partial, { force: true });
  // Ctrl-C runs no `finally` block.
  const stopWatching = onExit(discard);
  let fd: number | undefined;
  try {
    // Opening it at once means that `discard` cannot come before the file exists.
    fd = openSync(partial, 'wx');
    for await (const chunk of chunks) await promisify(writeFile)(fd, chunk);
    await promisify(fsync)(fd);
    await rename(partial, path);
  } finally {
    discard();
    stopWatching();
    if (fd !== undefined) closeSync(fd);
  }
}
