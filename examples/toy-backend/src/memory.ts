import {
  allocateBytes,
  inSlices,
  type MemoryDriver,
  paced,
  SLICE_BYTES,
  TensorportError,
} from '@tensorport/core/backend';

/** A size that no array can have is, to a caller, more memory than this device has. */
function reserve(byteLength: number): Uint8Array {
  try {
    return new Uint8Array(byteLength);
  } catch (cause) {
    throw new TensorportError('OUT_OF_MEMORY', `no memory for ${byteLength} bytes.`, { cause });
  }
}

/** An allocation is an array on JavaScript's heap, so the garbage collector releases it. */
export const memory: MemoryDriver<Uint8Array> = {
  narrowLayout: 'packed',
  upload: (_device, _type, bytes) => new Uint8Array(bytes),
  release() {},

  allocate(_device, _type, byteLength) {
    const allocation = reserve(byteLength);
    return {
      write: (byteOffset, bytes) => allocation.set(bytes, byteOffset),
      finish: async () => allocation,
      discard() {},
    };
  },

  downloadSync(allocation, byteOffset, target) {
    target.set(allocation.subarray(byteOffset, byteOffset + target.length));
  },

  async download(allocation, byteOffset, byteLength) {
    const copy = allocateBytes(byteLength);
    const copySlice = (start: number, end: number): void =>
      copy.set(allocation.subarray(byteOffset + start, byteOffset + end), start);
    await paced(inSlices(byteLength, SLICE_BYTES, copySlice));
    return copy;
  },
};
