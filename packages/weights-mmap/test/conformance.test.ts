import { describeBackend } from '@tensorport/core/conformance';
import weightsMmap from '@tensorport/weights-mmap';

describeBackend(weightsMmap, { module: new URL('../dist/index.js', import.meta.url) });
