import { checkOptionNames, invalidArgument, TensorportError } from '@tensorport/core/backend';
import type { CpuClientOptions, InstructionSet } from './api.js';

const NAMES = Object.keys({
  kernels: 0,
  threads: 0,
  signal: 0,
} satisfies Record<keyof CpuClientOptions, 0>);

const CHOICES = Object.keys({
  avx512: 0,
  avx2: 0,
  sse4: 0,
  baseline: 0,
  none: 0,
} satisfies Record<NonNullable<CpuClientOptions['kernels']>, 0>);

/** Checks the options that core does not know, and gives the one of `supported` that they ask for. */
export function checkOptions(
  options: CpuClientOptions,
  supported: readonly InstructionSet[],
): InstructionSet {
  checkOptionNames(options, NAMES, 'a cpu client', 'For an option of another backend, name it.');
  const { kernels = 'none' } = options;
  if (!CHOICES.includes(kernels)) {
    throw invalidArgument('kernels', `one of ${CHOICES.join(', ')}`, kernels);
  }
  const chosen = supported.find((set) => set === kernels || kernels === 'none');
  if (chosen) return chosen;
  throw new TensorportError('UNSUPPORTED', `this CPU cannot run the ${kernels} kernels.`, {
    fix: `Choose one of ${supported.join(', ')}.`,
  });
}
