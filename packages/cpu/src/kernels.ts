import type { Kernels } from '@tensorport/core';
import type { Addon, ClientHandle } from './addon.js';

/** The composites that a client takes. */
export function kernelsOf(_addon: Addon, _client: ClientHandle): Kernels {
  return {};
}
