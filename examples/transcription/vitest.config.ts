import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // The tests start the real command, which loads the model.
    testTimeout: 180_000,
    silent: 'passed-only',
    // onnxruntime, the reference, otherwise uploads usage data.
    env: { ORT_DISABLE_TELEMETRY: '1' },
  },
});
