import { type AbortOptions, type HostTensor, TensorportError } from '@tensorport/core';
import {
  arrayOver,
  DTYPES,
  invalidArgument,
  quote,
  type Steps,
  signalOf,
} from '@tensorport/core/backend';
import { closest } from 'fastest-levenshtein';
import type { WeightInfo, Weights } from './api.js';
import { badFile, type Contents, type Entry } from './formats/contents.js';

/** A longer name is no slip of the keyboard, and would be slow to compare with every other. */
const MAX_SUGGESTED_LENGTH = 512;

export function* indexEntries(entries: readonly Entry[]): Steps<Map<string, Entry>> {
  const byName = new Map<string, Entry>();
  for (const entry of entries) {
    const count = byName.size;
    if (byName.set(entry.name, entry).size === count) {
      throw badFile(entry.file, `is damaged: two tensors have the name ${quote(entry.name)}`);
    }
    if (count % 4096 === 4095) yield;
  }
  return byName;
}

export class MappedWeights implements Weights {
  readonly format: Weights['format'];
  readonly names: readonly string[];
  readonly metadata: Weights['metadata'];
  readonly packedLists: Weights['packedLists'];
  readonly #path: string;
  readonly #release: (() => void) | undefined;
  #entries: ReadonlyMap<string, Entry> | undefined;

  /** `release` is for mappings that these weights alone own. */
  constructor(
    path: string,
    { format, metadata, packedLists = new Map() }: Contents,
    entries: ReadonlyMap<string, Entry>,
    release: (() => void) | undefined,
  ) {
    this.format = format;
    this.names = Object.freeze([...entries.keys()]);
    this.metadata = Object.freeze(metadata);
    this.packedLists = packedLists;
    this.#path = path;
    this.#entries = entries;
    this.#release = release;
  }

  /** The entry of a tensor that has a dtype. */
  static typedEntry(weights: unknown, name: string): Entry & { dtype: HostTensor['dtype'] } {
    if (typeof weights !== 'object' || weights === null || !(#entries in weights)) {
      throw invalidArgument('weights', 'the result of openWeights', weights);
    }
    const entry = weights.#entry(name);
    const { dtype, type } = entry;
    if (dtype) return { ...entry, dtype };
    const kind = weights.format === 'gguf' ? 'block-quantized type' : 'type';
    throw new TensorportError(
      'UNSUPPORTED',
      `the tensor ${quote(name)} has the ${kind} ${type}, which no dtype matches.`,
      { fix: 'Take its raw bytes from bytes(name), and its type and shape from info(name).' },
    );
  }

  has(name: string): boolean {
    return this.#open().has(name);
  }

  info(name: string): WeightInfo {
    const { dtype, type, shape, byteLength } = this.#entry(name);
    return { name, dtype, type, shape: Object.freeze(shape), byteLength };
  }

  get(name: string): HostTensor {
    const entry = MappedWeights.typedEntry(this, name);
    const { dtype, shape, file, byteOffset } = entry;
    const isAligned = byteOffset % DTYPES[dtype].array.BYTES_PER_ELEMENT === 0;
    const bytes = isAligned
      ? file.mapping.bytes(entry)
      : file.mapping.copy(
          entry,
          `it starts at byte ${byteOffset}, which is not aligned for its type`,
        );
    return { dtype, shape: Object.freeze(shape), data: arrayOver(dtype, bytes) } as HostTensor;
  }

  bytes(name: string): Uint8Array {
    const entry = this.#entry(name);
    return entry.file.mapping.bytes(entry);
  }

  async prefetch(names: readonly string[] = this.names, options?: AbortOptions): Promise<void> {
    const signal = signalOf(options);
    this.#open();
    if (!Array.isArray(names)) throw invalidArgument('names', 'an array of names', names);
    for (const { file, byteOffset, byteLength } of names.map((name) => this.#entry(name))) {
      await file.mapping.prefetch({ byteOffset, byteLength, signal });
    }
  }

  dispose(): void {
    this.#entries = undefined;
    this.#release?.();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  #open(): ReadonlyMap<string, Entry> {
    if (this.#entries) return this.#entries;
    throw new TensorportError('DISPOSED', `the weights of ${this.#path} were disposed.`);
  }

  #entry(name: string): Entry {
    const entry = this.#open().get(name);
    if (entry) return entry;
    if (typeof name !== 'string') throw invalidArgument("a tensor's name", 'a string', name);
    const nearest = name.length <= MAX_SUGGESTED_LENGTH && closest(name, this.names);
    throw new TensorportError('NOT_FOUND', `${this.#path} has no tensor ${quote(name)}.`, {
      fix: nearest ? `Did you mean ${quote(nearest)}?` : undefined,
    });
  }
}
