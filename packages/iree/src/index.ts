/**
 * The backend that runs programs compiled ahead of time on IREE.
 * @packageDocumentation
 */

import type { Backend } from '@tensorport/core';
import { openAddon } from './addon.js';
import type { IreeClient, IreeClientOptions } from './api.js';
import { openClient } from './driver.js';
import { checkOptions } from './options.js';

export type {
  CompileTarget,
  IreeCompileOptions,
  IreeDriver,
  IreeDriverStatus,
  IreeFunction,
  IreeModule,
  IreeModuleOptions,
  IreeParameters,
} from './api.js';
export { type CompileModuleOptions, compileModule } from './compile/index.js';
export { listDrivers } from './devices.js';
export type { IreeClient, IreeClientOptions };

/**
 * The IREE backend, for `createClient`.
 * @public
 */
const iree: Backend<IreeClient, IreeClientOptions> = {
  name: 'iree',

  async connect(given: IreeClientOptions): Promise<IreeClient> {
    const options = { ...given };
    checkOptions(options);
    return openClient(openAddon(), options);
  },
};

export default iree;
