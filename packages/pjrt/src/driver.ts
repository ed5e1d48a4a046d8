import { type Driver, defaultThreads } from '@tensorport/core/backend';
import type { Addon, BufferHandle } from './addon.js';
import type { PjrtClient, PjrtClientOptions } from './api.js';
import { PjrtDriverClient } from './client.js';
import { PjrtCompilerDriver } from './compiler.js';
import { driverDevicesOf } from './devices.js';
import { PJRT_DTYPES } from './element-types.js';
import { fingerprintOf } from './fingerprint.js';
import { chooseKernels, registerKernels } from './kernels.js';
import { PjrtMemoryDriver } from './memory.js';
import type { Plugin } from './plugin.js';
import { startClient } from './start.js';

/** Starts a client of `plugin`, and gives it the form that core drives. */
export async function openClient(
  addon: Addon,
  plugin: Plugin,
  options: PjrtClientOptions,
): Promise<PjrtClient> {
  const threads = options.threads ?? (await defaultThreads());
  const { client, dispose } = await startClient(addon, plugin, options, threads);
  let driver: Driver<BufferHandle>;
  try {
    const { handle, platform } = client;
    const devices = driverDevicesOf(addon, client);
    const registered = registerKernels(addon, plugin, platform);
    const kernels = chooseKernels(registered, options.kernels);
    const fingerprint = await fingerprintOf(plugin, client, registered, threads);
    const memory = new PjrtMemoryDriver(addon, handle);
    const compiler = new PjrtCompilerDriver(
      addon,
      client,
      kernels,
      fingerprint,
      plugin.defaults.overrides,
    );
    driver = { backend: 'pjrt', platform, devices, dtypes: PJRT_DTYPES, memory, compiler, dispose };
  } catch (error) {
    await dispose();
    throw error;
  }
  return new PjrtDriverClient(addon, plugin, client, driver);
}
