import { defineConfig } from 'vitest/config';

export default defineConfig(({ mode }) => ({
  test: {
    ...(mode === 'gpu' && { include: ['test/*.gpu.ts'], reporters: 'verbose' }),
    testTimeout: 60_000,
    hookTimeout: 60_000,
    unstubEnvs: true,
    env: { TENSORPORT_COMPILE_CACHE: 'off' },
    // Most of the time goes to compiles, which use one core each.
    maxWorkers: '100%',
    // Node loads the workspace's built packages faster than Vite does, and their code then runs faster.
    server: { deps: { external: [/\/dist\//] } },
    isolate: false,
    setupFiles: 'test/fresh-modules.ts',
  },
}));
