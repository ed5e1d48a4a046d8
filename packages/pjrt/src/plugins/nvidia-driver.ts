import { firstPresent } from './files.js';

/** What the driver shows on Linux, in a container, under WSL and on Jetson. */
const SIGNS = ['/proc/driver/nvidia/version', '/dev/nvidiactl', '/dev/dxg', '/dev/nvgpu'];

/** Why CUDA can have no device here, if that is plain without loading anything. */
export async function whyCudaHasNoDevice(): Promise<string | undefined> {
  if (process.env.CUDA_VISIBLE_DEVICES === '') return 'CUDA_VISIBLE_DEVICES is empty.';
  if (await firstPresent(SIGNS)) return undefined;
  return `no NVIDIA driver is running: none of ${SIGNS.join(', ')} exists.`;
}
