import { describeBackend } from '@tensorport/core/conformance';
import { useTensorRtDouble } from '@tensorport/tensorrt-double';
import { withoutExternalBuffers } from '@tensorport/tooling';
import { afterEach } from 'vitest';
import tensorrt from '../src/index.js';
import { exclusions, QUANTIZED } from './exclusions.js';
import { programs } from './programs.js';

// The suite takes each compile to make one file in the cache, but TensorRT-RTX's makes two.
const double = await useTensorRtDouble({ flavour: 'enterprise' });
process.env.NODE_OPTIONS = `--import ${double.register}`;
afterEach(() => double.verify({ leaks: false }));

const slow = double.makePlan({
  operation: 'slow',
  inputs: { steps: { dtype: 'int32', shape: [1] } },
});

describeBackend(tensorrt, {
  module: new URL('../dist/index.js', import.meta.url),
  withoutExternalBuffers: await withoutExternalBuffers(),
  programs: {
    ...programs,
    slow: { format: 'plan', source: slow },
    identity(dtype, shape) {
      if (!QUANTIZED.includes(dtype)) return programs.identity(dtype, shape);
      const source = double.makePlan({ operation: 'identity', inputs: { x: { dtype, shape } } });
      return { format: 'plan', source };
    },
  },
  skip: exclusions,
});
