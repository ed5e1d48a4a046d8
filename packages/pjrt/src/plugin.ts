import { TensorportError } from '@tensorport/core';
import { messageOf, throwIfShortage } from '@tensorport/core/backend';
import type { Addon, NativePlugin, Variables } from './addon.js';
import { type PluginDefaults, prepareCuda } from './plugins/cuda.js';
import { findPlugin } from './plugins/find.js';
import { checkLibrary } from './plugins/library.js';

export interface Plugin extends NativePlugin {
  readonly path: string;
  /** The newest StableHLO that it reads, such as `1.13.3`, if it says. */
  readonly stablehloVersion: string | undefined;
  /** Tells builds apart, and is the same for copies of one. */
  readonly build: string;
  readonly defaults: PluginDefaults;
}

// A plugin is never unloaded, so one handle serves all of an environment's clients.
const loaded = new Map<string, Promise<Plugin>>();

/** Loads the plugin that a name, a path or a file URL stands for. */
export async function loadPlugin(addon: Addon, wanted: string | URL): Promise<Plugin> {
  const absolute = await findPlugin(wanted);
  let plugin = loaded.get(absolute);
  if (!plugin) {
    plugin = load(addon, absolute);
    loaded.set(absolute, plugin);
    plugin.catch(() => loaded.delete(absolute));
  }
  return plugin;
}

/** Keeps XLA from logging anything but a fatal error, unless the user has set a level. */
export function quietVariables(): Variables {
  return { TF_CPP_MIN_LOG_LEVEL: process.env.TF_CPP_MIN_LOG_LEVEL || '3' };
}

async function load(addon: Addon, path: string): Promise<Plugin> {
  try {
    const build = await checkLibrary(path);
    const defaults = await prepareCuda(addon, path);
    const plugin = await addon.loadPlugin(path, quietVariables());
    const version = plugin.attributes.stablehlo_current_version;
    const stablehloVersion = Array.isArray(version) ? version.join('.') : undefined;
    return { ...plugin, path, stablehloVersion, build, defaults };
  } catch (cause) {
    throwIfShortage(`the PJRT plugin ${path} cannot be loaded`, cause);
    if (cause instanceof TensorportError && (cause.fix || cause.code !== 'RUNTIME_NOT_FOUND'))
      throw cause;
    throw new TensorportError(
      'RUNTIME_NOT_FOUND',
      `the PJRT plugin does not load. Tried ${path}: ${messageOf(cause)}.`,
      { cause, fix: 'Pass the path of a PJRT plugin that is built for this system.' },
    );
  }
}
