import { TensorportError } from '@tensorport/core';
import { type NativeFile, openAddon } from './addon.js';
import { cannotOpen } from './backing.js';
import { NativeMapping } from './mapping.js';

/** The mappings of one owner, one for each file. */
export class MappingTable {
  /** What each path led to last. The mapping of a replaced file lasts only while it is used. */
  readonly #byPath = new Map<string, { identity: string; mapping: NativeMapping }>();
  readonly #byIdentity = new Map<string | symbol, WeakRef<NativeMapping>>();
  readonly #identities = new WeakMap<NativeMapping, string | symbol>();
  readonly #owner: string;
  #isDisposed = false;

  /** `owner` names the thing in `DISPOSED` errors. */
  constructor(owner: string) {
    this.#owner = owner;
  }

  /** Maps the file at an absolute path, or reads it if it has fewer than `copyBelow` bytes. */
  async map(path: string, copyBelow: number): Promise<NativeMapping> {
    this.#check();
    const known = this.#byPath.get(path)?.identity ?? '';
    const { identity, memory } = await openFile(path, known, copyBelow);
    let mapping = this.#byIdentity.get(identity)?.deref();
    // A file may be rewritten with its size and its time as they were.
    if (mapping?.backing?.hasChanged) {
      this.#byIdentity.delete(identity);
      this.adopt(mapping);
      mapping = undefined;
    }
    if (memory && mapping) openAddon().release(memory.handle);
    else if (memory) mapping = this.adopt(new NativeMapping(path, memory), identity);
    // The known mapping is out of date, or the table was cleared while the file was being opened.
    if (!mapping) {
      this.#byPath.delete(path);
      return this.map(path, copyBelow);
    }
    this.#byPath.set(path, { identity, mapping });
    return mapping;
  }

  /** Whether `path` has come to mean other contents than those that `map` gave for it. */
  async isReplaced(path: string, mapping: NativeMapping, copyBelow: number): Promise<boolean> {
    const known = String(this.#identities.get(mapping));
    try {
      const { memory } = await openFile(path, known, copyBelow);
      if (memory) openAddon().release(memory.handle);
      return memory !== undefined;
    } catch (error) {
      if (error instanceof TensorportError && error.code === 'NOT_FOUND') return false;
      throw error;
    }
  }

  /** Takes over a mapping, which `clear` then releases. */
  adopt(mapping: NativeMapping, identity: string | symbol = Symbol()): NativeMapping {
    if (this.#isDisposed) mapping.release();
    this.#check();
    this.#byIdentity.set(identity, new WeakRef(mapping));
    this.#identities.set(mapping, identity);
    return mapping;
  }

  clear(): void {
    for (const mapping of this.#byIdentity.values()) mapping.deref()?.release();
    this.#byIdentity.clear();
    this.#byPath.clear();
  }

  dispose(): void {
    this.#isDisposed = true;
    this.clear();
  }

  #check(): void {
    if (this.#isDisposed) throw new TensorportError('DISPOSED', `the ${this.#owner} was disposed.`);
  }
}

async function openFile(path: string, known: string, copyBelow: number): Promise<NativeFile> {
  const addon = openAddon();
  try {
    return await addon.openFile(path, known, copyBelow);
  } catch (cause) {
    throw cannotOpen(path, cause);
  }
}
