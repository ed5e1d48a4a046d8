import type {
  AbortOptions,
  Backend,
  Buffer,
  Client,
  Device,
  DType,
  Tensor,
} from '@tensorport/core';
import {
  AddonMemory,
  adoptTensor,
  byteLengthOf,
  DriverClient,
  DTYPES,
  elementCount,
  invalidArgument,
  type Lease,
  type TensorType,
} from '@tensorport/core/backend';
import { openAddon, type RegionHandle } from './addon.js';
import type { ByteRange, Mapping, Weights } from './api.js';
import { NativeMapping } from './mapping.js';
import { MappedWeights } from './weights.js';

/**
 * A client with one host device, which runs no programs. Its buffers and tensors lie in mappings and
 * keep them. They need no typed array, so they may be of any size and at any alignment.
 * @public
 */
export interface WeightsClient extends Client {
  /** A range of a mapping, by default all of it. */
  range(mapping: Mapping, options?: ByteRange & AbortOptions): Promise<Buffer>;
  /** One tensor of a checkpoint. */
  weight(weights: Weights, name: string, options?: AbortOptions): Promise<Tensor>;
}

class HostMemory extends AddonMemory<RegionHandle> {
  readonly narrowLayout = 'packed';

  upload(_device: number, _type: TensorType, bytes: Uint8Array): RegionHandle {
    return openAddon().upload(bytes);
  }

  importLease(_: number, type: TensorType, lease: Lease, at: number): RegionHandle | undefined {
    const byteLength = byteLengthOf(type.dtype, elementCount(type.shape));
    return openAddon().importLease(lease.handle, at, byteLength);
  }

  /** It borrows all the memory that it can read. */
  copyLease(): undefined {
    return undefined;
  }
}

class MappingClient extends DriverClient implements WeightsClient {
  async range(mapping: Mapping, options?: ByteRange & AbortOptions): Promise<Buffer> {
    if (!(mapping instanceof NativeMapping)) throw invalidArgument('mapping', 'a Mapping', mapping);
    const range = mapping.locate(options);
    const { backing } = mapping;
    const device = this.devices[0] as Device;
    using bytes = adoptTensor(
      device,
      { dtype: 'uint8', shape: [range[2]], allocation: openAddon().slice(...range), backing },
      { isShared: true },
    );
    return await bytes.toBuffer(options);
  }

  async weight(weights: Weights, name: string, options?: AbortOptions): Promise<Tensor> {
    const { file, byteOffset, byteLength, dtype, shape } = MappedWeights.typedEntry(weights, name);
    using bytes = await this.range(file.mapping, { ...options, byteOffset, byteLength });
    return await bytes.toTensor(dtype, shape, { signal: options?.signal });
  }
}

/**
 * The backend of mapped files, for `createClient`.
 * @public
 */
export const weightsMmap: Backend<WeightsClient> = {
  name: 'weights-mmap',

  async connect(): Promise<WeightsClient> {
    const addon = openAddon();
    return new MappingClient({
      backend: 'weights-mmap',
      platform: 'host',
      devices: [{ id: 0, kind: 'host', hasHostMemory: true }],
      dtypes: Object.keys(DTYPES) as DType[],
      memory: new HostMemory(addon),
      dispose: () => addon.disposalsDone(),
    });
  },
};
