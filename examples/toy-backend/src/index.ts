import type { Backend, DType } from '@tensorport/core';
import { DriverClient, DTYPES } from '@tensorport/core/backend';
import { compiler } from './compiler.js';
import { memory } from './memory.js';

/** `createClient` takes a package's default export. Core adds the checks, lifetimes and queues. */
const toy: Backend = {
  name: 'toy',
  connect: async () =>
    new DriverClient({
      backend: 'toy',
      platform: 'javascript',
      devices: [{ id: 0, kind: 'heap', hasHostMemory: true }],
      dtypes: Object.keys(DTYPES) as DType[],
      memory,
      compiler,
      async dispose() {},
    }),
};

export default toy;
