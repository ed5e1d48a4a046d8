import { checkOptionNames, invalidArgument } from '@tensorport/core/backend';
import type { PjrtClientOptions } from './api.js';
import { MAX_TIMEOUT_MS } from './store.js';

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
