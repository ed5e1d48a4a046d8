import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    testTimeout: 120_000,
    hookTimeout: 900_000,
    env: { TENSORPORT_COMPILE_CACHE: 'off' },
    // Node loads the workspace's built packages faster than Vite does, and their code then runs faster.
    server: { deps: { external: [/\/dist\//] } },
  },
});
