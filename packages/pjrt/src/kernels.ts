import { type Kernels, TensorportError } from '@tensorport/core';
import type { Addon, NativeKernel } from './addon.js';
import type { PjrtClientOptions } from './api.js';
import type { Plugin } from './plugin.js';

/**
 * Raise this when a kernel's operands, attributes or meaning change. Saved executables call kernels
 * by name, and those of another contract are then refused.
 */
export const KERNEL_CONTRACT = 2;

/** The plugin whose FFI extension has the layout that the addon assumes. */
const KNOWN_PLUGIN = { apiVersion: '0.81', stablehloVersion: '1.13.3' };

const ACTIVATIONS = Object.freeze({ none: 0, relu: 1, gelu: 2 });

/** Registers every build that can run here, so that any client can load another's executables. */
export function registerKernels(addon: Addon, plugin: Plugin, platform: string): NativeKernel[] {
  const isKnown =
    platform === 'cpu' &&
    plugin.apiVersion === KNOWN_PLUGIN.apiVersion &&
    plugin.stablehloVersion === KNOWN_PLUGIN.stablehloVersion;
  return isKnown ? addon.registerKernels(plugin.handle) : [];
}

/** What a client offers: the kernels of one instruction set. */
export function chooseKernels(
  registered: readonly NativeKernel[],
  choice: PjrtClientOptions['kernels'],
): Kernels {
  const wanted = choice ?? registered[0]?.instructionSet ?? 'none';
  if (wanted === 'none') return Object.freeze({});
  const chosen = registered.filter(({ instructionSet }) => instructionSet === wanted);
  if (chosen.length === 0) throw unavailable(registered, wanted);
  const entries = chosen.map(({ name, target, layout }) => [
    name,
    Object.freeze(layout ? { target, ...layout, activations: ACTIVATIONS } : { target }),
  ]);
  return Object.freeze(Object.fromEntries(entries));
}

function unavailable(registered: readonly NativeKernel[], wanted: string): TensorportError {
  const builds = new Set(registered.map(({ instructionSet }) => instructionSet));
  const reason =
    builds.size > 0
      ? `this CPU runs only ${[...builds].join(', ')}`
      : `kernels need XLA's CPU plugin with PJRT API ${KNOWN_PLUGIN.apiVersion} and StableHLO ${KNOWN_PLUGIN.stablehloVersion}`;
  return new TensorportError('UNSUPPORTED', `kernels is '${wanted}', but ${reason}.`, {
    fix: 'Leave the option out.',
  });
}
