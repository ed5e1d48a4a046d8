import { TensorportError } from '@tensorport/core';
import { invalidArgument } from '@tensorport/core/backend';
import type { PjrtClientOptions } from './api.js';
import { type NativeOptions, toNativeOptions } from './named-values.js';
import { MAX_CPU_DEVICES } from './options.js';

const MAX_NODES = 2 ** 31 - 1;

/** Copies the plugin's own options, and refuses those of XLA's that would abort it or hang it. */
export function createOptionsOf(options: PjrtClientOptions): NativeOptions {
  const { createOptions, cpuDevices, store } = options;
  const values = toNativeOptions(createOptions);
  const integer = (name: string, least: number, most: number): number | undefined => {
    const value = values[name];
    if (value === undefined) return undefined;
    if (typeof value === 'bigint' && value >= least && value <= most) return Number(value);
    const expected = `an integer from ${least} to ${most}`;
    throw invalidArgument(`createOptions.${name}`, expected, createOptions?.[name]);
  };
  const nodes = integer('num_nodes', 1, MAX_NODES) ?? 1;
  integer('node_id', 0, nodes - 1);
  if (nodes > 1 && !store && values.enable_mock_nccl !== true) {
    throw invalidArgument(
      'store',
      `a KeyValueStore when createOptions.num_nodes is ${nodes}`,
      store,
    );
  }
  const count = integer('cpu_device_count', 1, MAX_CPU_DEVICES);
  if (cpuDevices === undefined) return values;
  if (count !== undefined && count !== cpuDevices) {
    throw invalidArgument('createOptions.cpu_device_count', `cpuDevices, ${cpuDevices}`, count);
  }
  return { ...values, cpu_device_count: BigInt(cpuDevices) };
}

/** Other plugins refuse an option that they do not know, but this version of the CPU's ignores it. */
export function refuseIgnored(values: NativeOptions, platform: string, apiVersion: string): void {
  if (platform !== 'cpu' || apiVersion !== '0.81') return;
  const ignored = Object.keys(values).find((name) => name !== 'cpu_device_count');
  if (ignored === undefined) return;
  const detail = `createOptions.${ignored} is unknown to the CPU plugin, whose one option is cpu_device_count.`;
  throw new TensorportError('INVALID_ARGUMENT', detail);
}
