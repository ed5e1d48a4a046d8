/**
 * The backend that runs StableHLO on XLA, or on any other PJRT plugin.
 * @packageDocumentation
 */

import type { Backend } from '@tensorport/core';
import { openAddon } from './addon.js';
import type { PjrtClient, PjrtClientOptions } from './api.js';
import { openClient } from './driver.js';
import { checkOptions } from './options.js';
import { loadPlugin } from './plugin.js';
import { connectChosen } from './plugins/choose.js';

export type {
  ExecutableMemoryStats,
  PjrtAllocatorStats,
  PjrtAttributes,
  PjrtCompileOptions,
  PjrtDevice,
  PjrtDeviceDescription,
  PjrtExecutable,
  PjrtMemory,
  PjrtOptionValue,
  PjrtPlaceOptions,
  PjrtTopology,
} from './api.js';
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
