import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { describeBackend } from '@tensorport/core/conformance';
import toy from '@tensorport/example-toy-backend';

const program = (...words) => ({ format: 'toy', source: words.join(' ') });

describeBackend(toy, {
  module: pathToFileURL(createRequire(import.meta.url).resolve('@tensorport/example-toy-backend')),
  programs: {
    sumAndDifference: (shape) => program('butterfly', 'float32', ...shape),
    identity: (dtype, shape) => program('copy', dtype, ...shape),
    slow: program('count', 'int32', 1),
    invalid: program('divine', 'int32'),
  },
});
