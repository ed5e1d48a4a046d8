import { createHash } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { sizeOf } from '../cache.js';
import { adviceFor, notAHub, outage, Refusal, refusalOf } from './advice.js';
import { type Connection, discard } from './connection.js';
import { blobNameOf, checkSame, type HubFile, totalOf } from './hub-file.js';
import { Part } from './part.js';
import type { Progress } from './progress.js';

/** The pauses after tries in a row that brought nothing. One more such try is the last. */
const PAUSES_MS = [200, 1000];

/** Brings a file into `blobs`, and gives its path there. It appears only when whole and checked. */
export async function downloadBlob(
  connection: Connection,
  file: HubFile,
  blobs: string,
  progress: Progress,
): Promise<string> {
  const { signal } = connection;
  const known = file.checksum && join(blobs, file.checksum);
  const key =
    file.checksum ??
    createHash('sha256')
      .update(file.version ?? file.url)
      .digest('hex');
  await mkdir(blobs, { recursive: true });
  for (;;) {
    await using part = await Part.claim(blobs, key);
    const held = known ? await sizeOf(known) : undefined;
    if (known && held !== undefined && held === (file.size ?? held)) {
      await part?.remove();
      return known;
    }
    const blob = part && (await complete(connection, file, part, blobs, progress));
    if (blob) return blob;
    if (!part) await setTimeout(50 + 100 * Math.random(), undefined, { signal });
  }
}

/** Undefined if the download must start again. */
async function complete(
  connection: Connection,
  file: HubFile,
  part: Part,
  blobs: string,
  progress: Progress,
): Promise<string | undefined> {
  const isInherited = part.size > 0;
  if (isInherited && (!file.version || part.size > (file.size ?? part.size))) {
    return part.remove().then(() => undefined);
  }
  try {
    await receiveAll(connection, file, part, progress);
    const name = await blobNameOf(part.path, part.size, file.checksum, connection.signal);
    if (name) return (await part.finish(join(blobs, name))) ? join(blobs, name) : undefined;
  } catch (error) {
    if (!(await part.isOurs())) return undefined;
    if (!file.version) await part.remove();
    throw error;
  }
  await part.remove();
  // The damage may have been in what an earlier download left.
  if (isInherited) return undefined;
  const fix = 'Try again. If it repeats, a proxy or the mirror changes the file.';
  throw new Refusal({ code: 'BAD_FILE', reason: "it does not match the hub's checksum", fix });
}

async function receiveAll(
  connection: Connection,
  file: HubFile,
  part: Part,
  progress: Progress,
): Promise<void> {
  for (let failures = 0; part.size !== file.size; ) {
    const before = part.size;
    try {
      return await receive(connection, file, part, progress);
    } catch (error) {
      const pause = part.size > before ? 0 : PAUSES_MS[failures];
      failures = part.size > before ? 0 : failures + 1;
      const canResume = file.version !== undefined || part.size === 0;
      if (pause === undefined || !canResume || !adviceFor(error).isOutage) throw error;
      await setTimeout(pause, undefined, { signal: connection.signal });
    }
  }
}

async function receive(
  connection: Connection,
  file: HubFile,
  part: Part,
  progress: Progress,
): Promise<void> {
  const headers = part.size > 0 ? { Range: `bytes=${part.size}-` } : undefined;
  const response = await connection.request(file.url, { headers });
  try {
    if (response.status === 416 && totalOf(response) === part.size) return;
    if (!response.ok) throw refusalOf(response);
    checkSame(file, response);
    const size = file.size ?? totalOf(response);
    // A server may ignore the range, and send what is here already.
    const range = response.headers.get('Content-Range')?.match(/^bytes (\d+)-/);
    let position = response.status === 206 ? Number(range?.[1]) : 0;
    if (!(position <= part.size)) throw notAHub();
    for await (const chunk of response.body ?? []) {
      const start = position;
      position += chunk.length;
      if (position > (size ?? position)) throw outage(`it has ${size} bytes, but more arrived`);
      await part.append(chunk.subarray(part.size - start));
      progress.update(part.size);
    }
    if (part.size < (size ?? 0)) throw outage(`it has ${size} bytes, but ${part.size} arrived`);
  } finally {
    await discard(response);
  }
}
