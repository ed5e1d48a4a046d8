import { describeBackend } from '@tensorport/core/conformance';
import { withoutExternalBuffers } from '@tensorport/tooling';
import weightsMmap from '@tensorport/weights-mmap';

describeBackend(weightsMmap, {
  module: new URL('../dist/index.js', import.meta.url),
  withoutExternalBuffers: await withoutExternalBuffers(),
});
