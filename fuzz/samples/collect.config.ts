// Runs the ONNX package's tests with a recorder in place of `loadModel`, to write onnx.br again.

import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

const SUBJECTS =
  `random-* operators attention-variants bad-indices containers control-flow convolution
  functions fused-results narrow-types resampling sampling selection stages transposes`.split(
    /\s+/,
  );

export default defineConfig({
  test: {
    root: here('../../packages/onnx'),
    include: SUBJECTS.map((subject) => `test/${subject}.test.ts`),
    alias: [{ find: /^\.\.\/src\/index\.js$/, replacement: here('record.ts') }],
    globalSetup: here('pack.ts'),
    isolate: false,
    maxWorkers: 1,
    reporters: [{}],
  },
});
