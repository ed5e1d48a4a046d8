// One view of a GGUF file and of a Hugging Face folder, so that each architecture is written once.

import type { Settings } from './settings.js';
import type { Tensors } from './tensors.js';

export const MAX_HEAD_DEPTH = 4096;

export type Format = 'gguf' | 'folder';

export interface Checkpoint {
  readonly format: Format;
  /** Under the keys of config.json. */
  readonly settings: Settings;
  /** Under the names of GGUF. */
  readonly tensors: Tensors;
}

/** What one architecture's files call things, and what they may leave out. */
export interface Dialect {
  /** Its `model_type` in config.json, and the defaults of its class in transformers. */
  readonly modelTypes: readonly string[];
  readonly defaults: Readonly<Record<string, unknown>>;
  /** The keys of its config.json that are not the usual ones, by the usual ones. */
  readonly keys?: Readonly<Record<string, string>>;
  /** The names in its folder that are not Llama's, by GGUF's. The first that the folder has counts. */
  readonly names?: Readonly<Record<string, readonly string[]>>;
  /** What may come before those names, if not what does in a decoder. */
  readonly prefixes?: readonly string[];
  /** The whole names of the matrices of its heads, which have no prefix. */
  readonly heads?: Readonly<Record<string, readonly string[]>>;
  /** Whether its reader heeds `use_bidirectional_attention`. */
  readonly mayLookAhead?: boolean;
  /** Whether its folder has a layer's matrices as `[depth, rows]`. */
  readonly isTransposed?: boolean;
  /** Its `general.architecture`, and the settings that this name implies. */
  readonly gguf?: { readonly name: string; readonly defaults?: Readonly<Record<string, unknown>> };
}

/** Gives the dialect that a file names, or throws. */
export type ChooseDialect<D extends Dialect> = (name: string, format: Format, path: string) => D;

/** A checkpoint whose files are open. */
export interface Opened<D extends Dialect> extends Checkpoint, Disposable {
  readonly dialect: D;
}
