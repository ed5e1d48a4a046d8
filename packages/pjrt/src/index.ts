/**
 * The backend that runs StableHLO on XLA, or on any other PJRT plugin.
 * @packageDocumentation
 */

import type { Backend } from '@tensorport/core';
import { openAddon } from './addon.js';
import type { PjrtClient } from './client.js';
import { openClient } from './driver.js';
import { checkOptions, type PjrtClientOptions } from './options.js';
import { loadPlugin } from './plugin.js';
import { connectChosen } from './plugins/choose.js';

export type { ExecutableMemoryStats, PjrtCompileOptions, PjrtExecutable } from './api.js';
export type { PjrtPlaceOptions } from './client.js';
export type {
  PjrtAllocatorStats,
  PjrtDevice,
  PjrtDeviceDescription,
  PjrtMemory,
  PjrtTopology,
} from './devices.js';
export type { PjrtAttributes, PjrtOptionValue } from './named-values.js';
export { InMemoryStore, type KeyValueStore } from './store.js';
export type { PjrtClient, PjrtClientOptions };

/**
 * The PJRT backend, for `createClient`.
 * @public
 */
const pjrt: Backend<PjrtClient, PjrtClientOptions> = {
  name: 'pjrt',

  async connect(given: PjrtClientOptions): Promise<PjrtClient> {
    const options = { ...given };
    checkOptions(options);
    const addon = openAddon();
    return connectChosen(options, async (plugin) =>
      openClient(addon, await loadPlugin(addon, plugin), options),
    );
  },
};

export default pjrt;
