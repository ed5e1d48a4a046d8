import { type ErrorCode, TensorportError } from '@tensorport/core';
import { abortable, messageOf, signalOf } from '@tensorport/core/backend';
import type { Addon, NativeClient, StoreHandle } from './addon.js';
import type { PjrtClientOptions } from './api.js';
import { createOptionsOf, refuseIgnored } from './create-options.js';
import type { NativeOptions } from './named-values.js';
import { type Plugin, quietVariables } from './plugin.js';
import { StoreBridge } from './store-bridge.js';

/** Any other failure to start a client means that the plugin has no device to run on. */
const KEPT_CODES: readonly ErrorCode[] = [
  'INVALID_ARGUMENT',
  'LIMIT_EXCEEDED',
  'OUT_OF_MEMORY',
  'UNSUPPORTED',
];

/** Starts the plugin's own client. `dispose` ends it, and its use of the store. */
export async function startClient(
  addon: Addon,
  plugin: Plugin,
  options: PjrtClientOptions,
  threads: number,
): Promise<{ client: NativeClient; dispose(): Promise<void> }> {
  const signal = signalOf(options);
  const values = createOptionsOf(options);
  const bridge = options.store && new StoreBridge(addon, options.store, options.storeTimeoutMs);
  const creation = create(addon, plugin, values, threads, bridge?.handle);
  const dispose = async (): Promise<void> => {
    // The plugin may not end until its threads stop waiting for the store.
    bridge?.close();
    const client = await creation.catch(() => undefined);
    if (client) addon.release(client.handle);
    await addon.disposalsDone();
  };
  try {
    const client = await abortable(creation, signal);
    if (bridge?.failure) throw bridge.failure;
    refuseIgnored(values, client.platform, plugin.apiVersion);
    return { client, dispose };
  } catch (error) {
    const reason = bridge?.failure ?? error;
    await dispose();
    throw reason;
  }
}

async function create(
  addon: Addon,
  plugin: Plugin,
  values: NativeOptions,
  threads: number,
  store: StoreHandle | undefined,
): Promise<NativeClient> {
  const variables = { ...quietVariables(), PJRT_NPROC: `${threads}` };
  const attempt = (defaults: NativeOptions) =>
    addon.createClient(plugin.handle, { ...defaults, ...values }, variables, store);
  try {
    return await attempt({ cpu_device_count: 1n }).catch((error) => {
      // Only a client tells a plugin's platform, and other platforms refuse the CPU's option.
      if ('cpu_device_count' in values || !messageOf(error).includes('cpu_device_count'))
        throw error;
      return attempt(plugin.defaults.createOptions);
    });
  } catch (cause) {
    const isKept = cause instanceof TensorportError && KEPT_CODES.includes(cause.code);
    const code = isKept ? cause.code : 'NO_DEVICE';
    const detail = `the plugin ${plugin.path} cannot start a client: ${messageOf(cause)}`;
    throw new TensorportError(code, detail, { cause });
  }
}
