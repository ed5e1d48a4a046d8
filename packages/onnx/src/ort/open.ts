import { importModule } from '@tensorport/core/backend';
import {
  type OnnxFile,
  type OpenWeightsOptions,
  openOnnxFile,
} from '@tensorport/weights-mmap/onnx';

/** It follows the offset of the root table. */
const IDENTIFIER = Buffer.from('ORTM');

/**
 * Whether a file is in onnxruntime's own format, whose names end in `.ort`.
 * @public
 */
export function isOrtModel({ head }: { readonly head: Uint8Array }): boolean {
  return IDENTIFIER.equals(head.subarray(4, 8));
}

/** Opens a model's file. One in onnxruntime's format then reads as ONNX. */
export async function openModelFile(
  source: string | URL | Uint8Array,
  options: OpenWeightsOptions | undefined,
): Promise<OnnxFile> {
  const file = await openOnnxFile(source, options);
  if (!isOrtModel(file)) return file;
  try {
    const { asOnnx } = await importModule('the .ort reader', () => import('./as-onnx.js'));
    return await asOnnx(file, options?.signal);
  } catch (error) {
    using failed = file;
    failed.checkUnchanged();
    throw error;
  }
}
