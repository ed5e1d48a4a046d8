/**
 * The backend that runs programs of steps on the CPU, with no compile.
 * @packageDocumentation
 */

import type { Backend } from '@tensorport/core';
import { openAddon } from './addon.js';
import type { CpuClient, CpuClientOptions } from './api.js';
import { openClient } from './driver.js';

export type { CpuStatistics, InstructionSet } from './api.js';
export type { CpuClient, CpuClientOptions };

/**
 * The cpu backend, for `createClient`.
 * @public
 */
const cpu: Backend<CpuClient, CpuClientOptions> = {
  name: 'cpu',
  connect: async (options: CpuClientOptions): Promise<CpuClient> =>
    openClient(openAddon(), { ...options }),
};

export default cpu;
