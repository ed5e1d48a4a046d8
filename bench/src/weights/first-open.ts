// Opens the file that its argument names, as a process's first work, and prints what that cost.

import { openWeights } from '@tensorport/weights-mmap';

/** The cost of the first `openWeights` in a process, once the imports are done. */
export interface FirstOpen {
  readonly ms: number;
  readonly addedResidentBytes: number;
}

const residentBefore = process.memoryUsage.rss();
const start = performance.now();
using _weights = await openWeights(process.argv[2] ?? '');
const cost: FirstOpen = {
  ms: performance.now() - start,
  addedResidentBytes: process.memoryUsage.rss() - residentBefore,
};
console.log(JSON.stringify(cost));
