import {
  invalidArgument,
  isShortage,
  isSize,
  type MemoryDriver,
  messageOf,
  TensorportError,
} from '@tensorport/core/backend';
import { openAddon } from './addon.js';
import { Gpu } from './gpu.js';
import { CudaMemoryDriver } from './memory.js';
import type { Allocation } from './stream.js';

/**
 * The memory half of a `Driver`. Its tensors are ones that every client on those GPUs takes.
 * @public
 */
export interface OpenGpus {
  /** The driver's library, as it was given to the loader. */
  readonly driver: string;
  readonly devices: readonly Gpu[];
  readonly memory: MemoryDriver<Allocation>;
  dispose(): Promise<void>;
}

/**
 * Loads the driver and opens GPUs off the event loop, or rejects with `NO_DEVICE`.
 * @public
 */
export async function openGpus(
  options: { readonly driver?: string; readonly devices?: readonly number[] } = {},
): Promise<OpenGpus> {
  if (typeof options !== 'object' || options === null) {
    throw invalidArgument('options', 'an object', options);
  }
  const { driver = process.env.TENSORPORT_CUDA_DRIVER || 'libcuda.so.1' } = options;
  if (typeof driver !== 'string' || driver === '' || driver.includes('\0')) {
    throw invalidArgument('driver', "the path of the CUDA driver's library", driver);
  }
  const wanted = checkOrdinals(options.devices);
  const count = await countDevices(driver);
  const devices: Gpu[] = [];
  const dispose = async (): Promise<void> => {
    await Promise.all(devices.map((gpu) => gpu.dispose()));
    await openAddon().disposalsDone();
  };
  try {
    for (const ordinal of wanted ?? Array(count).keys()) {
      if (ordinal >= count) {
        const detail = `there is no GPU ${ordinal}: the driver shows ${count}, numbered from 0.`;
        throw new TensorportError('NO_DEVICE', detail);
      }
      devices.push(new Gpu(ordinal, await openAddon().openDevice(driver, ordinal)));
    }
  } catch (error) {
    await dispose();
    throw error;
  }
  return { driver, devices, memory: new CudaMemoryDriver(devices), dispose };
}

function checkOrdinals(given: unknown): number[] | undefined {
  if (given === undefined) return undefined;
  const list: unknown[] = Array.isArray(given) ? [...given] : [];
  if (list.length > 0 && list.every(isSize) && new Set(list).size === list.length) return list;
  throw invalidArgument('devices', 'a list of different ordinals, such as [0]', given);
}

async function countDevices(driver: string): Promise<number> {
  const unusable = (reason: string): TensorportError =>
    new TensorportError('NO_DEVICE', `the CUDA driver ${driver} gives no GPU: ${reason}`, {
      fix: "Install NVIDIA's driver on a machine with a GPU, or name it in TENSORPORT_CUDA_DRIVER.",
    });
  const count = await openAddon()
    .countDevices(driver)
    .catch((error: unknown) =>
      Promise.reject(isShortage(error) ? error : unusable(messageOf(error))),
    );
  if (count === 0) throw unusable('it counts none.');
  return count;
}
