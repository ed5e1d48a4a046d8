import { createClient } from '@tensorport/core';
import { expectCoded } from '@tensorport/core/conformance';
import { useTensorRtDouble } from '@tensorport/tensorrt-double';
import { afterEach, test } from 'vitest';
import tensorrt, { buildPlan } from '../src/index.js';
import { sumAndDifference } from './programs.js';

const double = await useTensorRtDouble({ flavour: 'rtx' });
afterEach(() => double.verify({ leaks: false }));

const program = sumAndDifference(['n']);
const range = { min: [1], opt: [2], max: [4] };
const precision = { allowTf32: true, allowTypeChanges: false };
const settings = {
  ...precision,
  shapes: { a: range, b: range },
  workspaceBytes: 1024,
  optimizationLevel: 0,
};

test('the options of a client', () => {
  const options = {
    library: double.library,
    flavour: 'rtx',
    device: 1,
    driver: undefined,
    ...precision,
  } as const;
  return expectCoded((given) => createClient(tensorrt, given), [options]);
});

test('the arguments of buildPlan', () => {
  const options = {
    ...settings,
    computeCapabilities: ['8.6'],
    externalData: import.meta.dirname,
    onProgress() {},
    onLog() {},
    library: double.library,
    flavour: 'rtx',
  } as const;
  return expectCoded(buildPlan, [program.source, options]);
});

test('a program and the options of its compile', async () => {
  await using client = await createClient(tensorrt, { device: 1 });
  const externalData = { folder: import.meta.dirname };
  await expectCoded(
    (...args) => client.compile(...args),
    [
      { ...program, externalData },
      { ...settings, cache: false },
    ],
  );
});
