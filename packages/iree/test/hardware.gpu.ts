import { describeBackend } from '@tensorport/core/conformance';
import iree from '@tensorport/iree';
import { whyNoGpu } from '@tensorport/tooling';
import { beforeEach } from 'vitest';

const obstacle = await whyNoGpu();
beforeEach(({ skip }) => skip(obstacle !== undefined, obstacle));

describeBackend(iree, {
  module: new URL('../dist/index.js', import.meta.url),
  clientOptions: { driver: 'cuda' },
});
