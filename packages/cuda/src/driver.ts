import type { DType } from '@tensorport/core';
import { type Driver, DTYPES } from '@tensorport/core/backend';
import type { CudaClient, CudaClientOptions } from './api.js';
import { Belongings } from './belongings.js';
import { CudaDriverClient } from './client.js';
import { CudaCompilerDriver } from './compiler.js';
import { openGpus } from './open.js';

/** Opens the GPUs, and gives them the form that core drives. */
export async function openClient(options: CudaClientOptions): Promise<CudaClient> {
  const { devices, memory, dispose } = await openGpus(options);
  const belongings = new Belongings();
  const driver: Driver = {
    backend: 'cuda',
    platform: 'cuda',
    devices,
    dtypes: Object.keys(DTYPES) as DType[],
    memory,
    compiler: new CudaCompilerDriver(devices),
    dispose() {
      belongings.dispose();
      return dispose();
    },
  };
  return new CudaDriverClient(driver, devices, belongings);
}
