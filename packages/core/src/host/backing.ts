/**
 * A mapped file behind some memory, which another program can change at any moment. So whatever
 * reads that memory checks it afterwards, before a caller sees the result.
 * @public
 */
export interface Backing {
  /** Throws a coded error if the file has changed since it was mapped. */
  check(): void;
}

/**
 * Memory that may lie in a mapped file.
 * @public
 */
export interface Backed {
  readonly backing?: Backing | undefined;
}

const backings = new WeakMap<ArrayBufferLike, Backing>();

/**
 * Has each use of an array over `buffer`, and of a tensor that borrows one, check `backing`.
 * @public
 */
export function setBacking(buffer: ArrayBufferLike, backing: Backing): void {
  backings.set(buffer, backing);
}

export function backingOf(bytes: Uint8Array): Backing | undefined {
  return backings.get(bytes.buffer);
}
