import { readFile } from 'node:fs/promises';
import { cpus } from 'node:os';
import { throwIfShortage } from '../system-errors.js';

/** The extensions that a compiler may emit. Linux lists many more, which vary with the hypervisor. */
const INSTRUCTIONS =
  /^(s?sse|pni|avx|amx|fma|f16c|bmi|abm|adx|popcnt|movbe|gfni|asimd|sve|sme|fphp|bf16|i8mm|atomics)/;

let features: Promise<readonly string[]> | undefined;

/**
 * What code compiled for this CPU may depend on, for a driver's fingerprint. Where the system does
 * not list the extensions, the CPU's model stands in for them.
 * @public
 */
export function cpuFeatures(): Promise<readonly string[]> {
  features ??= readFile('/proc/cpuinfo', 'utf8')
    .catch((error: unknown) => {
      features = undefined;
      throwIfShortage("the CPU's features cannot be read", error);
      return '';
    })
    .then((text) => {
      const flags = /^(?:flags|Features)\s*:(.*)$/m.exec(text)?.[1]?.split(' ');
      const listed = flags?.filter((flag) => INSTRUCTIONS.test(flag)).sort();
      return [
        `${process.platform}-${process.arch}`,
        ...(listed ?? [cpus()[0]?.model ?? 'unknown']),
      ];
    });
  return features;
}
