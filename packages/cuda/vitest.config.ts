import { defineConfig } from 'vitest/config';

export default defineConfig(({ mode }) => ({
  test: {
    // The double in test/double is a package with its own tests.
    include: ['test/*.test.ts'],
    ...(mode === 'gpu' && { include: ['test/*.gpu.ts'], reporters: 'verbose' }),
    setupFiles: ['@tensorport/tooling/nvidia-libraries'],
    testTimeout: 60_000,
    unstubEnvs: true,
    env: { TENSORPORT_COMPILE_CACHE: 'off' },
  },
}));
