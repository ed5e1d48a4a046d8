import { afterAll, expect, test } from 'vitest';
import { Campaign } from '../src/campaign.js';
import { Random } from '../src/random.js';
import { Sandbox } from '../src/sandbox.js';
import { TARGET_NAMES, TARGETS } from '../src/targets/index.js';

const SEED = 'quick';
const COUNTS = { onnx: 1000, 'onnx-run': 1000, 'onnx-pjrt': 100, steps: 500, 'saved-model': 150 };

const sandbox = new Sandbox();
afterAll(() => sandbox[Symbol.asyncDispose]());

// The sandbox keeps the time, by the processor's clock.
test.for(TARGET_NAMES)('%s gives a value or a coded error', { timeout: 0 }, async (target) => {
  const campaign = new Campaign(target, SEED);
  const findings = [];
  while (campaign.count < (COUNTS[target] ?? 200)) findings.push(await campaign.step(sandbox));
  expect(findings.filter(Boolean)).toEqual([]);
  // Mutants that all fail alike would show nothing.
  expect(campaign.verdicts.size).toBeGreaterThan(1);
});

test.for(TARGET_NAMES)('a seed fixes the mutants of %s', (name) => {
  const { samples, mutate } = TARGETS[name];
  const mutantsOf = (seed) => {
    const [[sample], random] = [samples(), new Random(seed)];
    return Array.from({ length: 10 }, () => Buffer.from(mutate(sample, random, sample)).join());
  };
  expect(mutantsOf('a')).toEqual(mutantsOf('a'));
  expect(mutantsOf('a')).not.toEqual(mutantsOf('b'));
});
