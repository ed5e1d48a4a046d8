import { describeBackend } from '@tensorport/core/conformance';
import cpu from '../src/index.js';
import { programs } from './programs.js';

describeBackend(cpu, {
  module: new URL('../dist/index.js', import.meta.url),
  programs,
  skip: { cache: 'steps need no compile, so none is kept on disk' },
});
