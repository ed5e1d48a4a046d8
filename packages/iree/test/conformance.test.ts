import { describeBackend } from '@tensorport/core/conformance';
import { withoutExternalBuffers } from '@tensorport/tooling';
import { beforeEach, describe, vi } from 'vitest';
import iree from '../src/index.js';
import { whyNoDevice } from './programs.js';

// Most checks compile the same few programs, so the real compiler's results are shared among them.
vi.mock('../src/compile/index.js', async (importOriginal) => {
  const original = await importOriginal<typeof import('../src/compile/index.js')>();
  const results = new Map();
  const compileStableHlo: typeof original.compileStableHlo = async (source, request) => {
    if (request.signal) return original.compileStableHlo(source, request);
    const key = JSON.stringify([source, request]).replace('local-sync', 'local-task');
    if (!results.has(key)) results.set(key, await original.compileStableHlo(source, request));
    return results.get(key);
  };
  return { ...original, compileStableHlo };
});

const VULKAN_SKIPS = {
  'outOfMemory.ofAnOutput': 'its indices have 32 bits, so such a program does not compile',
};

describe.for(['local-task', 'local-sync', 'vulkan'] as const)('%s', async (driver) => {
  const obstacle = await whyNoDevice(driver);
  beforeEach(({ skip }) => skip(obstacle !== undefined, obstacle));

  describeBackend(iree, {
    module: new URL('../dist/index.js', import.meta.url),
    withoutExternalBuffers: await withoutExternalBuffers(),
    clientOptions: { driver },
    skip: driver === 'vulkan' ? VULKAN_SKIPS : {},
  });
});
