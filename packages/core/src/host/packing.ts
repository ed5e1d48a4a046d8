// Elements narrower than a byte are packed as ONNX packs them: the first in the lowest bits.

export function getPacked(bytes: Uint8Array, bits: number, index: number): number {
  const position = index * bits;
  return ((bytes[Math.floor(position / 8)] ?? 0) >> (position % 8)) & ((1 << bits) - 1);
}

export function setPacked(bytes: Uint8Array, bits: number, index: number, value: number): void {
  const position = index * bits;
  const at = Math.floor(position / 8);
  const mask = ((1 << bits) - 1) << (position % 8);
  bytes[at] = ((bytes[at] ?? 0) & ~mask) | ((value << (position % 8)) & mask);
}
