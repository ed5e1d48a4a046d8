// ONNX decoders, as the two exporters that people use write them.

import { link, mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { cachedFolder, runPython } from '@tensorport/tooling';

/** onnxruntime-genai's builder writes fused operators, and Optimum the standard's. */
export type OnnxExporter = 'genai' | 'optimum';

const SCRIPT = new URL('../python/export_onnx.py', import.meta.url);

/**
 * A Hugging Face folder as one with `model.onnx`, whose path is its key. `q4` has blocks of 32 weights of 4 bits,
 * at `accuracy_level` 4. Transformers.js finds the same file in `onnx`, as the dtype `fp32`.
 */
export async function exportToOnnx(
  folder: string,
  exporter: OnnxExporter,
  type: 'fp32' | 'q4',
): Promise<string> {
  return cachedFolder({
    name: `onnx-${exporter}-${type}`,
    key: [folder, await readFile(SCRIPT, 'utf8')],
    async make(target) {
      await runPython([exporter, 'exporters'], SCRIPT, [exporter, type, folder, target]);
      await mkdir(join(target, 'onnx'));
      const names = exporter === 'genai' ? ['model.onnx', 'model.onnx.data'] : ['model.onnx'];
      for (const name of names) await link(join(target, name), join(target, 'onnx', name));
    },
  });
}
