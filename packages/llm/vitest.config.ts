import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // The first test that needs PyTorch or a model waits until that is installed.
    testTimeout: 1_200_000,
    hookTimeout: 1_200_000,
    env: { TENSORPORT_COMPILE_CACHE: 'off' },
    // Node loads the workspace's built packages faster than Vite does, and their code then runs faster.
    server: { deps: { external: [/\/dist\//] } },
  },
});
