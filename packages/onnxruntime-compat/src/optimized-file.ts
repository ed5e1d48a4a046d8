import { copyModel } from '@tensorport/onnx/tools';
import type { InferenceSession } from 'onnxruntime-common';

/**
 * Writes the model to `optimizedModelFilePath`. Every load optimizes it anew, so it is written as it came.
 * ONNX stays ONNX under any name, because an .ort file must state the type of every value in its graph.
 */
export async function writeOptimized(
  source: string | Uint8Array,
  { optimizedModelFilePath: path, extra }: InferenceSession.SessionOptions,
  externalData: Readonly<Record<string, string | Uint8Array>>,
): Promise<void> {
  if (!path) return;
  const session = extra?.session as Readonly<Record<string, unknown>> | undefined;
  const format = session?.save_model_format ?? extra?.['session.save_model_format'];
  const keepsOrt = format ? format === 'ORT' : /\.ort$/i.test(path);
  await copyModel(source, path, { externalData, keepsOrt });
}
