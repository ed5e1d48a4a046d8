import { type BackendStatus, type Client, type ErrorCode, TensorportError } from '@tensorport/core';
import type { PjrtClientOptions } from '../api.js';
import { whyCudaHasNoDevice } from './nvidia-driver.js';

/** These say that CUDA is unusable here. Any other is the caller's to see. */
const UNUSABLE: readonly ErrorCode[] = [
  'RUNTIME_NOT_FOUND',
  'BAD_FILE',
  'UNSUPPORTED',
  'NO_DEVICE',
];

/** Connects to the plugin that the options ask for, or else to CUDA's if it works, or the CPU's. */
export async function connectChosen<C extends Client>(
  { plugin, cpuDevices, kernels, signal }: PjrtClientOptions,
  connect: (plugin: string | URL) => Promise<C>,
): Promise<C> {
  if (plugin !== undefined) return connect(plugin);
  if (cpuDevices !== undefined || kernels !== undefined) return connect('cpu');
  try {
    const obstacle = await whyCudaHasNoDevice();
    if (obstacle) throw new TensorportError('NO_DEVICE', obstacle);
    return await connect('cuda');
  } catch (error) {
    if (!(error instanceof TensorportError && UNUSABLE.includes(error.code))) throw error;
    signal?.throwIfAborted();
    const { code, detail: reason, fix } = error;
    const cuda: BackendStatus = { name: 'pjrt:cuda', usable: false, code, reason, fix };
    return Object.assign(await connect('cpu'), { passedOver: [cuda] });
  }
}
