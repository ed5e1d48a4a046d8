import type { Addon, LibraryHandle } from '../addon.js';
import type { Library } from '../library.js';

export type EngineHandle = number & { readonly kind: 'engine' };
export type ContextHandle = number & { readonly kind: 'context' };
export type LoansHandle = number & { readonly kind: 'loans' };

/** A size is -1 where it is not known yet. */
export type Shape = readonly number[];

export interface NativePort {
  readonly name: string;
  /** A value of TensorRT's `DataType`. */
  readonly type: number;
  readonly shape: Shape;
  /** For an input, one for each profile. */
  readonly ranges: readonly (readonly [min: Shape, opt: Shape, max: Shape])[];
}

export interface NativeEngine {
  readonly handle: EngineHandle;
  readonly inputs: readonly NativePort[];
  readonly outputs: readonly NativePort[];
  readonly profileCount: number;
}

/** What a call gives at once if it blocks, and otherwise later. */
export type Outcome<Blocks extends boolean, T> = Blocks extends true ? T : Promise<T>;

/** A step of a run. It is done with the stream and with all memory once it has its outcome. */
type Step<Arguments extends unknown[]> = <Blocks extends boolean>(
  ...step: [blocks: Blocks, LoansHandle, ContextHandle, stream: bigint, ...Arguments]
) => Outcome<Blocks, Shape[]>;

/** What native/bind_engine.cc adds to each addon. */
export interface EngineAddon extends Addon {
  /** Call it once the CUDA addon is loaded, so that a worker's end waits for its runs. */
  guardLoans(): LoansHandle;
  loadEngine(
    library: LibraryHandle,
    driver: string,
    ordinal: number,
    planStaging: number,
    kernelsStaging: number,
  ): Promise<NativeEngine>;
  /** Empty if the library has no runtime cache. */
  saveKernels(engine: EngineHandle): Promise<Uint8Array>;
  createContext<Blocks extends boolean>(
    blocks: Blocks,
    engine: EngineHandle,
  ): Outcome<Blocks, ContextHandle>;
  /** Gives the outputs' shapes, as far as the inputs' shapes decide them. */
  reshape: Step<[profile: number, inputs: readonly Shape[]]>;
  /** Gives the outputs' actual shapes. An output of unknown size has the address 0. */
  execute: Step<[inputs: bigint[], outputs: bigint[]]>;
  /** Copies the outputs that had no address. The others have the length 0. */
  collect: Step<[targets: bigint[], byteLengths: number[]]>;
}

const guards = new WeakMap<Addon, LoansHandle>();

/** The engine's side of a library's addon, with this thread's guard of what runs borrow. */
export function engineAddon(library: Library): { addon: EngineAddon; loans: LoansHandle } {
  const addon = library.addon as EngineAddon;
  const loans = guards.get(addon) ?? addon.guardLoans();
  guards.set(addon, loans);
  return { addon, loans };
}
