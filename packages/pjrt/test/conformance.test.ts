import { describeBackend } from '@tensorport/core/conformance';
import pjrt from '@tensorport/pjrt';

describeBackend(pjrt, {
  module: new URL('../dist/index.js', import.meta.url),
  clientOptions: { cpuDevices: 2 },
});
