import { mkdtemp, rm, truncate, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A safetensors file of float32 zeros, which is removed on disposal. Its data takes no disk. */
export async function sparseCheckpoint(
  tensors: number,
  [rows, columns]: readonly [number, number],
): Promise<{ readonly path: string } & AsyncDisposable> {
  const bytes = rows * columns * Float32Array.BYTES_PER_ELEMENT;
  const entries = Array.from({ length: tensors }, (_, index) => [
    `model.layers.${index}.mlp.down_proj.weight`,
    { dtype: 'F32', shape: [rows, columns], data_offsets: [index * bytes, (index + 1) * bytes] },
  ]);
  const json = JSON.stringify(Object.fromEntries(entries));
  const header = Buffer.from(json.padEnd(Math.ceil(json.length / 8) * 8));
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(header.length));

  const folder = await mkdtemp(join(tmpdir(), 'tensorport-bench-'));
  const path = join(folder, 'model.safetensors');
  await writeFile(path, [length, header]);
  await truncate(path, length.length + header.length + tensors * bytes);
  return { path, [Symbol.asyncDispose]: () => rm(folder, { recursive: true }) };
}
