import { describeBackend } from '@tensorport/core/conformance';
import pjrt from '@tensorport/pjrt';
import { withoutExternalBuffers } from '@tensorport/tooling';

describeBackend(pjrt, {
  module: new URL('../dist/index.js', import.meta.url),
  withoutExternalBuffers: await withoutExternalBuffers(),
  clientOptions: { cpuDevices: 2 },
});
