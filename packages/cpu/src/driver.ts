import type { DType } from '@tensorport/core';
import { DTYPES, defaultThreads } from '@tensorport/core/backend';
import type { Addon } from './addon.js';
import type { CpuClient, CpuClientOptions } from './api.js';
import { CpuDriverClient } from './client.js';
import { CpuCompilerDriver } from './compiler.js';
import { kernelsOf } from './kernels.js';
import { CpuMemoryDriver } from './memory.js';
import { checkOptions } from './options.js';

/** Makes a pool of threads, and gives it the form that core drives. */
export async function openClient(addon: Addon, options: CpuClientOptions): Promise<CpuClient> {
  const supported = addon.instructionSets();
  const instructionSet = checkOptions(options, supported);
  const { threads = await defaultThreads() } = options;
  const client = addon.createClient(threads, supported.indexOf(instructionSet));
  const kernels = options.kernels === 'none' ? {} : kernelsOf(addon, client);
  const runtimeStats = (): object => addon.statistics(client);
  return new CpuDriverClient(instructionSet, {
    backend: 'cpu',
    platform: 'cpu',
    devices: [{ id: 0, kind: 'cpu', hasHostMemory: true, runtimeStats }],
    dtypes: Object.keys(DTYPES) as DType[],
    memory: new CpuMemoryDriver(addon),
    compiler: new CpuCompilerDriver(addon, client, kernels),
    dispose() {
      addon.release(client);
      return addon.disposalsDone();
    },
  });
}
