import { cpuFeatures, defaultThreads } from '@tensorport/core/backend';
import type { Addon } from './addon.js';
import type { IreeClient, IreeClientOptions } from './api.js';
import { IreeDriverClient } from './client.js';
import { compilerSettings } from './compile/index.js';
import { IreeCompilerDriver } from './compiler.js';
import { DRIVERS, explainNoDevice } from './devices.js';
import { IREE_DTYPES } from './element-types.js';
import { IreeMemoryDriver } from './memory.js';

/** The release whose runtime the addon links. */
const IREE_VERSION = '3.14.0';

/** Opens a device, and gives it the form that core drives. */
export async function openClient(addon: Addon, options: IreeClientOptions): Promise<IreeClient> {
  const { driver: name = 'local-task', device = 0, threads = await defaultThreads() } = options;
  const target = { ...options.target };
  const { platform } = DRIVERS[name];
  const fingerprint = {
    runtime: `IREE ${IREE_VERSION} on ${platform}`,
    features: await cpuFeatures(),
    settings: compilerSettings(name, target),
  };
  const client = await addon.createClient(name, device, threads).catch((error) => {
    throw explainNoDevice(name, device, error);
  });
  const { handle, deviceName, hasHostMemory } = client;
  return new IreeDriverClient(name, {
    backend: 'iree',
    platform,
    devices: [{ id: device, kind: hasHostMemory ? 'cpu' : deviceName, hasHostMemory }],
    dtypes: IREE_DTYPES,
    memory: new IreeMemoryDriver(addon, client),
    compiler: new IreeCompilerDriver(addon, handle, { driver: name, device, target }, fingerprint),
    dispose() {
      addon.release(handle);
      return addon.disposalsDone();
    },
  });
}
