import { constants, PerformanceObserver } from 'node:perf_hooks';
import { setImmediate } from 'node:timers/promises';
import { createClient } from '@tensorport/core';
import cpu from '@tensorport/cpu';
import { expect, it } from 'vitest';
import { openPagedDecoder } from '../../src/decoder/paged-decoder.js';
import { toyNetwork } from './toy-network.js';

const BUDGET = 2 ** 29;
const STEP_COUNT = 200;

/** AddressSanitizer gets each block from the heap, filled with zeros. */
const isSanitized = process.env.TENSORPORT_SANITIZER === 'address';

it.skipIf(isSanitized)(
  'a large budget is neither resident nor a cause of collections',
  async () => {
    await using client = await createClient(cpu);
    const before = process.memoryUsage.rss();
    await using decoder = await openPagedDecoder(toyNetwork(), { client, cacheBytes: BUDGET });
    let collections = 0;
    const observer = new PerformanceObserver((list) => {
      const kinds = list.getEntries().map(({ detail }) => detail.kind);
      collections += kinds.filter((kind) => kind === constants.NODE_PERFORMANCE_GC_MAJOR).length;
    });
    observer.observe({ entryTypes: ['gc'] });
    using sequence = decoder.open([]);
    sequence.reserve(STEP_COUNT);
    for (let at = 0; at < STEP_COUNT; at++) {
      await decoder.step([{ sequence, tokens: [at % 24], wanted: 1 }]);
      await setImmediate();
    }
    observer.disconnect();
    expect(process.memoryUsage.rss() - before).toBeLessThan(BUDGET / 4);
    expect(collections).toBeLessThan(10);
  },
);
