import { readFileSync } from 'node:fs';
import { loadModel } from '@tensorport/onnx';
import { mutateBytes } from '../mutate/bytes.js';
import type { Target } from '../target.js';

/** Loads a model in onnxruntime's own format. */
export const ort: Target = {
  samples: () => [readFileSync(new URL('../../samples/branches.ort', import.meta.url))],
  mutate: mutateBytes,
  read: async (input) => (await loadModel(input)).dispose(),
};
