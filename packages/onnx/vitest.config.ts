import { defineConfig } from 'vitest/config';

export default defineConfig(({ mode }) => ({
  test: {
    ...(mode === 'gpu' && { include: ['test/*.gpu.ts'], reporters: 'verbose' }),
    testTimeout: 60_000,
    unstubEnvs: true,
    env: { TENSORPORT_COMPILE_CACHE: 'off' },
  },
}));
