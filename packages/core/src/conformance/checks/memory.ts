import { expect } from 'vitest';
import { playQuietly } from '../child-process.js';
import type { Growth } from '../scenarios/growth.js';
import type { Checks } from '../subject.js';

function expectFlat({ memory, threads }: Growth): void {
  expect(memory, 'the tensors leaked in each round').toBeLessThan(0.5);
  expect(threads, 'the threads leaked in each round').toBeLessThan(0.5);
}

export const memory: Checks = {
  flatOverRuns: async (subject) => expectFlat(playQuietly(subject, 'runAndDispose')),

  async flatOverRunsWithoutDispose(subject) {
    const growth = playQuietly(subject, 'runAndForget');
    expectFlat(growth);
    // V8 collects small handles soon enough only if it is told what they hold.
    expect(growth.peak, 'the share of all tensors that was alive at once').toBeLessThan(0.5);
  },

  flatOverClients: async (subject) => expectFlat(playQuietly(subject, 'loadAndDispose')),

  flatOverClientsWithoutDispose: async (subject) =>
    expectFlat(playQuietly(subject, 'loadAndForget')),
};
