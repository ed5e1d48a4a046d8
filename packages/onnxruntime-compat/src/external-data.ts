import { types } from 'node:util';
import type { ExternalDataFileType } from 'onnxruntime-common';
import { wrongValue } from './errors.js';

/** A path or bytes for each location that a model may name, as `loadModel` takes them. */
export async function externalDataOf(
  files: readonly ExternalDataFileType[],
): Promise<Record<string, string | Uint8Array>> {
  const entries = Array.from(files, async (file, position) => {
    const subject = `externalData[${position}]`;
    const { path, data } = typeof file === 'string' ? { path: file, data: file } : { ...file };
    if (typeof path !== 'string') throw wrongValue(`${subject}.path`, 'a string', path);
    return [path.replace(/^\.\//, ''), await sourceOf(data, `${subject}.data`)] as const;
  });
  return Object.fromEntries(await Promise.all(entries));
}

async function sourceOf(data: unknown, subject: string): Promise<string | Uint8Array> {
  if (typeof data === 'string') return data;
  if (data instanceof Blob) return new Uint8Array(await data.arrayBuffer());
  if (types.isAnyArrayBuffer(data)) return new Uint8Array(data);
  if (ArrayBuffer.isView(data))
    return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  throw wrongValue(subject, 'bytes, a Blob or a path', data);
}
