import type { CudaDevice } from './api.js';
import type { Belongings } from './belongings.js';
import type { Gpu } from './gpu.js';

/** One device of one client, as its children need it. Holding it keeps the client alive. */
export interface Site {
  readonly device: CudaDevice;
  readonly gpu: Gpu;
  readonly belongings: Belongings;
}
