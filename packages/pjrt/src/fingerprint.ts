import { cpuFeatures, type Fingerprint } from '@tensorport/core/backend';
import type { NativeClient, NativeKernel } from './addon.js';
import { overridesFor } from './compile-options.js';
import { KERNEL_CONTRACT } from './kernels.js';
import type { Plugin } from './plugin.js';

/** Changes whenever the same program and options would compile to a different executable. */
const CORRECTIONS_VERSION = 2;

/** What a client's executables depend on besides their programs. */
export async function fingerprintOf(
  plugin: Plugin,
  { platform, platformVersion, devices }: NativeClient,
  kernels: readonly NativeKernel[],
  threads: number,
): Promise<Fingerprint> {
  const name = platformVersion === platform ? platform : `${platform} ${platformVersion}`;
  const hardware = platform === 'cpu' ? await cpuFeatures() : devices.map(({ kind }) => kind);
  const layouts = kernels.map(({ target, layout }) => `${target}/${layout?.panelWidth ?? ''}`);
  return {
    runtime: `PJRT ${plugin.apiVersion} for ${name} (build ${plugin.build}, kernels ${KERNEL_CONTRACT})`,
    features: [...new Set(hardware), ...layouts],
    settings: JSON.stringify({
      corrections: CORRECTIONS_VERSION,
      overrides: overridesFor(platform),
      flags: process.env.XLA_FLAGS,
      // XLA cuts its loops into as many parts as it has threads.
      threads,
    }),
  };
}
