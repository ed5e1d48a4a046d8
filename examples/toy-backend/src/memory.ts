import {
  allocateBytes,
  inSlices,
  type MemoryDriver,
  paced,
  SLICE_BYTES,
} from '@tensorport/core/backend';

/** An allocation is an array on JavaScript's heap, so the garbage collector releases it. */
export const memory: MemoryDriver<Uint8Array> = {
  narrowLayout: 'packed',
  upload: (_device, _type, bytes) => new Uint8Array(bytes),
  release() {},

  allocate(_device, _type, byteLength) {
    const allocation = allocateBytes(byteLength);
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
