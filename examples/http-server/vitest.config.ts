import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // The tests load the real model.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // onnxruntime, the reference, otherwise uploads usage data.
    env: { ORT_DISABLE_TELEMETRY: '1' },
  },
});
