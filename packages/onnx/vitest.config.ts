import { defineConfig } from 'vitest/config';

/** The files that check values, and so also run with cpu as the `client` of peer.ts. */
const ON_CPU = [
  'arrays',
  'attention-variants',
  'bad-indices',
  'containers',
  'control-flow',
  'convolution',
  'exported-*',
  'extreme-magnitudes',
  'functions',
  'fused-*',
  'group-query-attention',
  'loops',
  'microsoft-*',
  'minilm',
  'ml-*',
  'non-finite',
  'operators',
  'packed-weights',
  'phase',
  'quantized-models',
  'random-*',
  'rare-types',
  'resampling',
  'sampling',
  'selection',
  'speech-models',
  'strict-arithmetic',
  'text-*',
  'transposes',
  'whole-*',
];

export default defineConfig(({ mode }) => ({
  test: {
    ...(mode === 'gpu'
      ? { include: ['test/*.gpu.ts'], reporters: 'verbose' }
      : {
          projects: [
            { extends: true, test: { name: 'pjrt' } },
            {
              extends: true,
              test: {
                name: 'cpu',
                include: ON_CPU.map((name) => `test/${name}.test.ts`),
                provide: { onCpu: true },
              },
            },
          ],
        }),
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
