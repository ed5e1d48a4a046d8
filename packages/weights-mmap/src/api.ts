import type { AbortOptions, DType, HostTensor, Resource } from '@tensorport/core';

/**
 * Options of opening a file.
 * @public
 */
export interface MapOptions extends AbortOptions {
  /**
   * Reads the whole file into memory instead of mapping it. Its values then stay, where a mapped
   * file that another program truncates or overwrites in place is a `BAD_FILE` at its next use.
   */
  readonly inMemory?: boolean;
}

/**
 * Where an ONNX model's external data is: a folder, or a path or the bytes for each `location` that
 * the model names. Default: the model's own folder.
 * @public
 */
export type ExternalData = string | URL | Readonly<Record<string, string | URL | Uint8Array>>;

/**
 * Options of opening weights.
 * @public
 */
export interface OpenWeightsOptions extends MapOptions {
  readonly externalData?: ExternalData;
  /**
   * In GGUF, the lists whose keys start with this are in `packedLists` and not in `metadata`. With
   * `tokenizer.`, opening makes no string for each token. A list of lists stays in `metadata`.
   */
  readonly packLists?: string;
}

/**
 * A list in GGUF's metadata, as it is stored.
 * @public
 */
export interface PackedList {
  /** GGUF's name for the type of its elements, such as `INT32` or `STRING`. */
  readonly type: string;
  readonly length: number;
  /**
   * A copy of its elements in shared memory, which another thread can take as it is. They are
   * little-endian, and each string follows its length, which has 8 bytes.
   */
  read(options?: AbortOptions): Promise<Uint8Array>;
}

/**
 * Part of a mapping.
 * @public
 */
export interface ByteRange {
  /** Default: 0. */
  readonly byteOffset?: number;
  /** Default: all from `byteOffset` on. */
  readonly byteLength?: number;
}

/**
 * A file in memory. Its pages are read when they are first touched.
 * @public
 */
export interface Mapping {
  /** The absolute path that it was first opened by. */
  readonly path: string;
  readonly byteLength: number;
  /**
   * A view, which keeps the memory for as long as it is held. Writing to it never reaches the file,
   * but shows in other views of this mapping.
   */
  bytes(range?: ByteRange): Uint8Array;
  /** Asks the system to start reading. It resolves before the pages have come. */
  prefetch(options?: ByteRange & AbortOptions): Promise<void>;
}

/**
 * A value in a file's metadata. A 64-bit integer in GGUF is a bigint.
 * @public
 */
export type MetadataValue = string | number | bigint | boolean | readonly MetadataValue[];

/**
 * What a file says about one tensor.
 * @public
 */
export interface WeightInfo {
  readonly name: string;
  /** Undefined for a type that no tensor has, such as a block-quantized one. */
  readonly dtype: DType | undefined;
  /** The format's own name for the type, such as `BF16` or `Q4_K`. */
  readonly type: string;
  /** Row-major, in elements. */
  readonly shape: readonly number[];
  readonly byteLength: number;
}

/**
 * The tensors of a checkpoint, read in place. Views and device tensors outlive `dispose`.
 * @public
 */
export interface Weights extends Resource {
  readonly format: 'safetensors' | 'gguf' | 'onnx';
  /** In the order of the file. */
  readonly names: readonly string[];
  readonly metadata: Readonly<Record<string, MetadataValue>>;
  /** Those that the option `packLists` chose, by key. */
  readonly packedLists: ReadonlyMap<string, PackedList>;
  has(name: string): boolean;
  info(name: string): WeightInfo;
  /** A view of the file, or a copy if the tensor is not aligned for its typed array. */
  get(name: string): HostTensor;
  /** A view of the tensor's bytes as they are stored, whatever its type. */
  bytes(name: string): Uint8Array;
  /** Asks the system to start reading these tensors, by default all. */
  prefetch(names?: readonly string[], options?: AbortOptions): Promise<void>;
}
