import { defineConfig } from 'vitest/config';

// The tests download models and build real plans.
export default defineConfig({ test: { testTimeout: 180_000 } });
