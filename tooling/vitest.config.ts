import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // The tests run the real pip, CMake and compiler.
    testTimeout: 120_000,
    unstubEnvs: true,
    silent: 'passed-only',
  },
});
