import { defineConfig } from 'vitest/config';

export default defineConfig({
  // By default it leaves .cts files as they are.
  esbuild: { include: /\.c?ts$/ },
  test: {
    testTimeout: 60_000,
    env: { TENSORPORT_COMPILE_CACHE: 'off' },
  },
});
