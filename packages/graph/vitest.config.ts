import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    testTimeout: 60_000,
    restoreMocks: true,
    env: { TENSORPORT_COMPILE_CACHE: 'off' },
    server: { deps: { external: [/\/dist\//] } },
  },
});
