import { type AbortOptions, TensorportError } from '@tensorport/core';
import {
  abortable,
  allocateBytes,
  checkFitsArray,
  HeldMemory,
  invalidArgument,
  isSize,
  leaseOf,
  offerLoan,
  setBacking,
  signalOf,
  stage,
} from '@tensorport/core/backend';
import { type NativeMemory, openAddon, type Range, type RegionHandle } from './addon.js';
import type { ByteRange, Mapping } from './api.js';
import { FileBacking } from './backing.js';

const HEAD_BYTES = 4096;
/** A smaller copy is not worth the time that writing it takes. */
const SPILL_FROM = 12 * 2 ** 20;

const forgotten = new FinalizationRegistry<RegionHandle>((handle) => openAddon().release(handle));

/** Where each view starts. */
const origins = new WeakMap<ArrayBufferLike, { mapping: NativeMapping; byteOffset: number }>();

/** Where an array lies, if it is part of a view. */
export function originOf({
  buffer,
  byteOffset,
  byteLength,
}: Uint8Array): ({ mapping: NativeMapping } & Required<ByteRange>) | undefined {
  const origin = origins.get(buffer);
  return origin && { ...origin, byteOffset: origin.byteOffset + byteOffset, byteLength };
}

/** One hold on a file's memory. Views and tensors have holds of their own. */
export class NativeMapping implements Mapping {
  readonly path: string;
  readonly byteLength: number;
  /** A copy of the first bytes, which costs no page fault to read. */
  readonly head: Uint8Array;
  /** Absent for a copy, which no other program can change. */
  readonly backing: FileBacking | undefined;
  /** True for a large copy of parts of a mapped file. One that the caller asked for stays in memory. */
  readonly canSpill: boolean;
  /** Counts a copy towards the memory of the process. */
  readonly held: HeldMemory | undefined;
  readonly #scopedViews: ArrayBuffer[] = [];
  #handle: RegionHandle | undefined;

  /** Takes over `memory`. */
  constructor(path: string, memory: NativeMemory, canSpill = false) {
    try {
      this.held = memory.watch
        ? undefined
        : HeldMemory.take(memory.byteLength, `a copy of ${path}`);
    } catch (error) {
      openAddon().release(memory.handle);
      throw error;
    }
    this.path = path;
    this.byteLength = memory.byteLength;
    this.head = memory.head;
    this.backing = memory.watch && new FileBacking(path, memory.watch);
    this.canSpill = canSpill;
    this.#handle = memory.handle;
    forgotten.register(this, memory.handle, this);
  }

  /** Copies an array in slices, into memory that devices can borrow. */
  static async copyOf(
    name: string,
    bytes: Uint8Array,
    signal?: AbortSignal,
  ): Promise<NativeMapping> {
    const addon = openAddon();
    const { length: byteLength } = bytes;
    const head = new Uint8Array(bytes.subarray(0, HEAD_BYTES));
    const room = HeldMemory.take(byteLength, `a copy of ${name}`);
    using staged = await stage(addon, bytes, signal).finally(() => room[Symbol.dispose]());
    const handle = addon.sealStaging(staged.handle);
    return new NativeMapping(name, { handle, byteLength, head });
  }

  /** Zeros, to read parts of `source` into. */
  static blank({ path, head }: NativeMapping, byteLength: number): NativeMapping {
    const handle = openAddon().allocateBlank(byteLength);
    return new NativeMapping(path, { handle, byteLength, head }, byteLength >= SPILL_FROM);
  }

  bytes(range?: ByteRange): Uint8Array {
    const { bytes } = this.#view(range);
    this.backing?.check();
    return bytes;
  }

  /** A view that `release` empties, so that the file need not wait for garbage collection. */
  scopedBytes(range?: ByteRange): Uint8Array {
    const { bytes, external } = this.#view(range);
    if (external) this.#scopedViews.push(external);
    return bytes;
  }

  /** A copy in JavaScript's memory, which is aligned for any typed array. */
  copy(range: ByteRange | undefined, refusal: string): Uint8Array {
    const [handle, byteOffset, byteLength] = this.locate(range);
    const bytes = allocateBytes(byteLength);
    openAddon().downloadSync(handle, byteOffset, bytes);
    this.backing?.check();
    offerLoan(bytes.buffer, { refusal });
    return bytes;
  }

  async prefetch(options?: ByteRange & AbortOptions): Promise<void> {
    const signal = signalOf(options);
    await abortable(openAddon().prefetch(...this.locate(options)), signal);
  }

  /** Checks a range, and gives it in the addon's terms. */
  locate(range: ByteRange = {}): Range {
    if (this.#handle === undefined) {
      throw new TensorportError('DISPOSED', `the mapping of ${this.path} was released.`);
    }
    if (typeof range !== 'object' || !range) throw invalidArgument('the range', 'an object', range);
    const { byteOffset = 0 } = range;
    if (!isSize(byteOffset) || byteOffset > this.byteLength) {
      throw invalidArgument('byteOffset', `an integer from 0 to ${this.byteLength}`, byteOffset);
    }
    const rest = this.byteLength - byteOffset;
    const { byteLength = rest } = range;
    if (!isSize(byteLength) || byteLength > rest) {
      throw invalidArgument('byteLength', `an integer from 0 to ${rest}`, byteLength);
    }
    return [this.#handle, byteOffset, byteLength];
  }

  release(): void {
    if (this.#handle === undefined) return;
    const addon = openAddon();
    for (const view of this.#scopedViews.splice(0)) addon.detachView(view);
    forgotten.unregister(this);
    this.held?.[Symbol.dispose]();
    addon.release(this.#handle);
    this.#handle = undefined;
  }

  #view(range: ByteRange | undefined): { bytes: Uint8Array; external?: ArrayBuffer } {
    const [handle, byteOffset, byteLength] = this.locate(range);
    if (byteLength === 0) return { bytes: new Uint8Array(0) };
    checkFitsArray(byteLength);
    const external = openAddon().createView(handle, byteOffset, byteLength);
    if (!external) {
      return {
        bytes: this.copy(range, 'it is a copy, because external buffers are forbidden here'),
      };
    }
    offerView(external, byteOffset, this.held);
    origins.set(external, { mapping: this, byteOffset });
    if (this.backing) setBacking(external, this.backing);
    return { bytes: new Uint8Array(external), external };
  }
}

function offerView(view: ArrayBuffer, byteOffset: number, held: HeldMemory | undefined): void {
  const addon = openAddon();
  offerLoan(view, { byteOffset, held, lend: () => leaseOf(addon, addon.lendView(view)) });
}
