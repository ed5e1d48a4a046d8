import type { ClientOptions } from '@tensorport/core';
import { checkOptionNames, invalidArgument } from '@tensorport/core/backend';
import type { PjrtOptionValue } from './named-values.js';
import { type KeyValueStore, MAX_TIMEOUT_MS } from './store.js';

/**
 * The options of a PJRT client.
 * @public
 */
export interface PjrtClientOptions extends ClientOptions {
  /**
   * A PJRT plugin, which is trusted as code: a path, a file URL, or a name such as `cpu`, `cuda` or
   * `tpu`. Default: `cuda` if it is installed and has a device, and otherwise `cpu`.
   */
  readonly plugin?: string | URL;
  /**
   * How many devices a CPU plugin shows. They share its threads, of which there are at least as
   * many. Default: 1.
   */
  readonly cpuDevices?: number;
  /** Which build of the fused CPU kernels to offer. Default: the best that this CPU can run. */
  readonly kernels?: 'avx512' | 'avx2' | 'baseline' | 'none';
  /** The plugin's own options, by its own names, such as `{ memory_fraction: 0.5 }`. */
  readonly createOptions?: Readonly<Record<string, PjrtOptionValue | undefined>>;
  /** Where the plugin meets the other processes of a job. */
  readonly store?: KeyValueStore;
  /** How long the store's `put` and `tryGet` may take. The plugin limits `get`. Default: 60,000. */
  readonly storeTimeoutMs?: number;
}

const NAMES = Object.keys({
  plugin: 0,
  cpuDevices: 0,
  kernels: 0,
  createOptions: 0,
  store: 0,
  storeTimeoutMs: 0,
  threads: 0,
  signal: 0,
} satisfies Record<keyof PjrtClientOptions, 0>);

export const MAX_CPU_DEVICES = 1024;
const KERNEL_CHOICES: readonly unknown[] = ['avx512', 'avx2', 'baseline', 'none'];

/** Checks the options that core does not know. */
export function checkOptions(options: PjrtClientOptions): void {
  checkOptionNames(
    options,
    NAMES,
    'a PJRT client',
    "Pass a plugin's own options in createOptions.",
  );
  checkStore(options);
  const { plugin, cpuDevices = 1, kernels } = options;
  const isText = typeof plugin === 'string' && plugin !== '' && !plugin.includes('\0');
  if (plugin !== undefined && !isText && !(plugin instanceof URL)) {
    throw invalidArgument('plugin', 'a name, a path or a file URL', plugin);
  }
  if (!Number.isInteger(cpuDevices) || cpuDevices < 1 || cpuDevices > MAX_CPU_DEVICES) {
    throw invalidArgument('cpuDevices', `an integer from 1 to ${MAX_CPU_DEVICES}`, cpuDevices);
  }
  if (kernels !== undefined && !KERNEL_CHOICES.includes(kernels)) {
    throw invalidArgument('kernels', `one of ${KERNEL_CHOICES.join(', ')}`, kernels);
  }
}

function checkStore({ store, storeTimeoutMs = 1 }: PjrtClientOptions): void {
  const methods = [store?.get, store?.tryGet, store?.put];
  if (store !== undefined && methods.some((method) => typeof method !== 'function')) {
    throw invalidArgument('store', 'an object with get, tryGet and put', store);
  }
  if (!Number.isInteger(storeTimeoutMs) || storeTimeoutMs < 1 || storeTimeoutMs > MAX_TIMEOUT_MS) {
    throw invalidArgument(
      'storeTimeoutMs',
      `an integer from 1 to ${MAX_TIMEOUT_MS}`,
      storeTimeoutMs,
    );
  }
}
