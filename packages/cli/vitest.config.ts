import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // Each worker loads the runtimes once.
    isolate: false,
    testTimeout: 60_000,
    // The first run installs Python's packages.
    hookTimeout: 600_000,
    unstubEnvs: true,
    env: { TENSORPORT_COMPILE_CACHE: 'off' },
  },
});
