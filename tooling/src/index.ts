export { fetchXlaCuda, whyNoGpu } from './gpu.js';
export { listFiles } from './list-files.js';
export { withoutExternalBuffers } from './native/external-buffers.js';
export { runPython, startPython, whyPythonCannotRun } from './python/run.js';
export { packRelease } from './release/pack.js';
export { fetchSdk } from './sdk/cache.js';
export { cachedFolder } from './sdk/cached-folder.js';
export { fetchCudaDriver, whyNoCudaDriver } from './sdk/cuda-driver.js';
export { sdks } from './sdk/pins.js';
