// The entry of the processes and the workers that the suite starts. They cannot import vitest.

import { readFileSync, writeFileSync } from 'node:fs';
import { deserialize } from 'node:v8';
import { isMainThread, workerData } from 'node:worker_threads';
import * as endings from './endings.js';
import * as growth from './growth.js';
import type { Setup } from './stage.js';
import * as use from './use.js';
import * as workers from './workers.js';

const SCENARIOS = { ...endings, ...growth, ...use, ...workers };

/** What each scenario reports when it reaches its end. */
export type Reports = {
  [S in keyof typeof SCENARIOS]: Awaited<ReturnType<(typeof SCENARIOS)[S]>>;
};

const setup: Setup = isMainThread ? deserialize(readFileSync(process.argv[2] ?? '')) : workerData;

// A rejection goes unhandled on purpose: Node prints it, and ends with an error.
void SCENARIOS[setup.scenario as keyof Reports](setup).then((report) => {
  if (isMainThread) writeFileSync(setup.reportPath, JSON.stringify(report ?? null));
});
