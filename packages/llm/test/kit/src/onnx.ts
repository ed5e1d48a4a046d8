// ONNX decoders, as the two exporters that people use write them.

import { copyFile, mkdir, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { cachedFolder, runPython } from '@tensorport/tooling';

/** onnxruntime-genai's builder writes fused operators, and Optimum the standard's. */
export type OnnxExporter = 'genai' | 'optimum';

const SCRIPT = new URL('../python/export_onnx.py', import.meta.url);

/**
 * A Hugging Face folder as one with `model.onnx`, whose path is its key. `q4` has blocks of 32 weights of 4 bits,
 * at `accuracy_level` 4.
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
    },
  });
}

/** An export as Transformers.js wants it, where it is the dtype `fp32`. That takes each open size of a cache as 0. */
export function forTransformersJs(folder: string): Promise<string> {
  return cachedFolder({
    name: 'onnx-for-transformers',
    key: folder,
    async make(target) {
      await mkdir(join(target, 'onnx'), { recursive: true });
      for (const name of await readdir(folder)) {
        if (name.endsWith('.json')) await copyFile(join(folder, name), join(target, name));
        if (name.endsWith('.data')) await copyFile(join(folder, name), join(target, 'onnx', name));
      }
      const script = new URL('../python/fix_head_depth.py', import.meta.url);
      await runPython('exporters', script, [folder, join(target, 'onnx/model.onnx')]);
    },
  });
}
