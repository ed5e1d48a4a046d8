import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    setupFiles: ['@tensorport/tooling/nvidia-libraries'],
    testTimeout: 120_000,
    env: { TENSORPORT_COMPILE_CACHE: 'off' },
  },
});
