import { describeBackend } from '@tensorport/core/conformance';
import pjrt from '@tensorport/pjrt';
import { fetchXlaCuda, whyNoGpu } from '@tensorport/tooling';
import { beforeEach } from 'vitest';

const obstacle = await whyNoGpu();
if (!obstacle) process.env.PYTHONPATH = await fetchXlaCuda();
beforeEach(({ skip }) => skip(obstacle !== undefined, obstacle));

describeBackend(pjrt, {
  module: new URL('../dist/index.js', import.meta.url),
  clientOptions: { plugin: 'cuda' },
});
