import { defineConfig } from 'vitest/config';

// The tests download models and build real plans.
export default defineConfig({
  test: { setupFiles: ['@tensorport/tooling/nvidia-libraries'], testTimeout: 180_000 },
});
