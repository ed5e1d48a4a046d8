// For `node --import` and vitest's `setupFiles`. It shows this process and its children the NVIDIA
// libraries that the build has fetched, as if pip had installed them. Ones on PYTHONPATH come first.

import { delimiter } from 'node:path';
import { sdkFolder } from './sdk/cache.js';
import { sdks } from './sdk/pins.js';

const known = process.env.PYTHONPATH?.split(delimiter) ?? [];
const fetched = [sdks['cuda-nvrtc'], sdks['cuda-runtime'], sdks['tensorrt-rtx']].map(sdkFolder);
process.env.PYTHONPATH = [...new Set([...known, ...fetched])].filter(Boolean).join(delimiter);
