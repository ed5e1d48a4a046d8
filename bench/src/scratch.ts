import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A file or a folder, which is removed on disposal. */
export interface Scratch extends AsyncDisposable {
  readonly path: string;
}

/** A new folder with nothing in it. */
export async function emptyFolder(): Promise<Scratch> {
  const path = await mkdtemp(join(tmpdir(), 'tensorport-bench-'));
  return { path, [Symbol.asyncDispose]: () => rm(path, { recursive: true }) };
}

/** An ONNX file with these bytes. */
export async function modelFile(bytes: Uint8Array): Promise<Scratch> {
  const folder = await emptyFolder();
  const path = join(folder.path, 'model.onnx');
  await writeFile(path, bytes);
  return { ...folder, path };
}

/** Does `work` with an empty compile cache, which the processes that it starts have too. */
export async function withEmptyCache<T>(work: () => Promise<T>): Promise<T> {
  await using cache = await emptyFolder();
  const before = process.env.TENSORPORT_COMPILE_CACHE;
  process.env.TENSORPORT_COMPILE_CACHE = cache.path;
  try {
    return await work();
  } finally {
    if (before === undefined) delete process.env.TENSORPORT_COMPILE_CACHE;
    else process.env.TENSORPORT_COMPILE_CACHE = before;
  }
}
