import type { Random } from '../random.js';

/** Flips, overwrites, cuts, repeats or drops bytes, with no idea of what they mean. */
export function mutateBytes(sample: Uint8Array, random: Random): Buffer {
  let bytes = Buffer.from(sample);
  // Most formats keep their structure near one of their ends.
  const place = (): number => {
    const depth = random.below(Math.min(bytes.length, random.pick([32, 256, Infinity])));
    return random.oneIn(5) ? Math.max(bytes.length - 1 - depth, 0) : depth;
  };
  const repeat = (times: number): void => {
    const at = place();
    const piece = bytes.subarray(at, at + 1 + random.below(24));
    const pieces = Array.from({ length: times }, () => piece);
    bytes = Buffer.concat([bytes.subarray(0, at), ...pieces, bytes.subarray(at + piece.length)]);
  };
  const overwrite = (): void => {
    const at = place();
    const integer = Buffer.alloc(8);
    integer.writeBigUInt64LE(BigInt.asUintN(64, random.integer(BigInt(bytes[at] ?? 0))));
    integer.copy(bytes, at, 0, random.pick([1, 2, 4, 8]));
  };
  const flip = (): void => {
    const at = place();
    bytes[at] = (bytes[at] ?? 0) ^ (1 << random.below(8));
  };
  const cut = (): void => {
    bytes = bytes.subarray(0, place());
  };
  random.apply([flip, flip, overwrite, overwrite, cut, () => repeat(random.pick([0, 2, 1000]))]);
  return bytes;
}
