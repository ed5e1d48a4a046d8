import { stage } from '@tensorport/core/backend';
import type { Addon, ModelHandle } from '../addon.js';
import { copyExternalData, type ExternalData, type Origin } from './external-data.js';

/** A model and its external data, both in memory that nothing outside the addon can change. */
export interface OpenModel extends Disposable {
  readonly handle: ModelHandle;
  /** Absent if all of its tensors are inside it. */
  readonly external: ExternalData | undefined;
}

/** `source` is an absolute path, or bytes. */
export async function openModel(
  addon: Addon,
  source: string | Uint8Array,
  origin: Origin | undefined,
  signal: AbortSignal | undefined,
): Promise<OpenModel> {
  using staged = typeof source === 'string' ? undefined : await stage(addon, source, signal);
  const { handle, externalFiles } = await addon.openModel(staged?.handle ?? (source as string));
  try {
    const owner = typeof source === 'string' ? source : 'the model';
    const external = await copyExternalData(addon, owner, externalFiles, origin, signal);
    return {
      handle,
      external,
      [Symbol.dispose]() {
        addon.release(handle);
        external?.[Symbol.dispose]();
      },
    };
  } catch (error) {
    addon.release(handle);
    throw error;
  }
}
