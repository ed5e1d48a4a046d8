import { type AbortOptions, TensorportError } from '@tensorport/core';
import { abortable, messageOf, signalOf } from '@tensorport/core/backend';
import { openAddon } from './addon.js';
import type { IreeDriver, IreeDriverStatus } from './api.js';

interface DriverFacts {
  /** Drivers of one platform run the same modules. */
  readonly platform: string;
  /** What to do if it has no device. */
  readonly fix?: string;
}

export const DRIVERS: Readonly<Record<IreeDriver, DriverFacts>> = {
  'local-task': { platform: 'cpu' },
  'local-sync': { platform: 'cpu' },
  vulkan: { platform: 'vulkan', fix: "It needs libvulkan and a GPU's Vulkan 1.3 driver." },
  cuda: { platform: 'cuda', fix: 'It needs an NVIDIA GPU and its driver.' },
};

/**
 * Tries each of IREE's drivers, and gives its devices, or why it has none and the fix.
 * @public
 */
export async function listDrivers(options?: AbortOptions): Promise<IreeDriverStatus[]> {
  const signal = signalOf(options);
  const addon = openAddon();
  const probe = async (driver: IreeDriver): Promise<IreeDriverStatus> => {
    try {
      return { driver, devices: await addon.listDevices(driver) };
    } catch (error) {
      return { driver, devices: [], reason: messageOf(error), fix: DRIVERS[driver].fix };
    }
  };
  return abortable(Promise.all((Object.keys(DRIVERS) as IreeDriver[]).map(probe)), signal);
}

/** Says which device failed to open. */
export function explainNoDevice(driver: IreeDriver, device: number, cause: unknown): unknown {
  if (!(cause instanceof TensorportError) || cause.code !== 'NO_DEVICE') return cause;
  const detail = `IREE's ${driver} driver has no device ${device}: ${cause.detail}`;
  const fix = device === 0 ? DRIVERS[driver].fix : 'listDrivers() gives the ones there are.';
  return new TensorportError('NO_DEVICE', detail, { cause, fix });
}
