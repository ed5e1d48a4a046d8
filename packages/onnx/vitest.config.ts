import { defineConfig } from 'vitest/config';

export default defineConfig(({ mode }) => ({
  test: {
    ...(mode === 'gpu' && { include: ['test/*.gpu.ts'], reporters: 'verbose' }),
    testTimeout: 60_000,
    unstubEnvs: true,
    env: { TENSORPORT_COMPILE_CACHE: 'off' },
    // Node loads the workspace's built packages faster than Vite does, and their code then runs faster.
    server: { deps: { external: [/\/dist\//] } },
  },
}));
