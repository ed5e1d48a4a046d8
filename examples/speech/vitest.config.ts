import { defineConfig } from 'vitest/config';

export default defineConfig({
  // The tests start the real command, which loads the model.
  test: { testTimeout: 240_000, silent: 'passed-only' },
});
