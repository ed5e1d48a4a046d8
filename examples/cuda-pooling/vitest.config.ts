import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { testTimeout: 120_000, env: { TENSORPORT_COMPILE_CACHE: 'off' } },
});
