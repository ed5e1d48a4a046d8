import type { DenseKernel } from '@tensorport/core';
import { loadAddon, type MemoryAddon, type StepTime } from '@tensorport/core/backend';
import type { CpuStatistics, InstructionSet } from './api.js';

type Handle<Kind extends string> = number & { readonly kind: Kind };
export type ClientHandle = Handle<'client'>;
export type BufferHandle = Handle<'buffer'>;
export type ProgramHandle = Handle<'program'>;

/**
 * How many tensors there are, and then for each its buffer, 1 if a run may overwrite it, its rank
 * and its sizes. The addon reads it before it returns, and ignores what follows.
 */
export type TensorList = Float64Array;

export type Request = [client: ClientHandle, program: ProgramHandle, inputs: TensorList];

type DenseLayout = Pick<DenseKernel, 'dtype' | 'weightDType' | 'panelWidth' | 'depthPerStep'>;

/** A new buffer. One that lies in a cache comes with that cache's number and its bytes. */
export type Output = BufferHandle | [buffer: BufferHandle, cache: number, byteLength: number];

type LeasedRange = [lease: object, byteOffset: number, byteLength: number];

/**
 * The functions of native/bindings. Where `signedBits` is not 0, each byte holds a signed integer of
 * that many bits, whose sign the addon extends.
 */
export interface Addon extends MemoryAddon<BufferHandle> {
  /** Those that this CPU can run, the best first. */
  instructionSets(): InstructionSet[];
  /** `instructionSet` is a position among those. */
  createClient(threads: number, instructionSet: number): ClientHandle;
  statistics(client: ClientHandle): CpuStatistics;
  /** How each dense kernel takes its operands, by its target. */
  denseLayouts(client: ClientHandle): Record<string, DenseLayout>;

  upload(bytes: Uint8Array, signedBits: number): BufferHandle;
  createZeros(byteLength: number): BufferHandle;
  /** Only for a buffer that nothing has read yet. */
  write(buffer: BufferHandle, byteOffset: number, bytes: Uint8Array, signedBits: number): void;
  importLease(...range: [...LeasedRange, alignment: number]): BufferHandle | undefined;
  copyLease(...range: [...LeasedRange, signedBits: number]): Promise<BufferHandle> | undefined;

  /** Makes the steps of a `Tape`, whose entries are staged. */
  load(
    client: ClientHandle,
    entries: number,
    texts: string,
    constants: TensorList,
  ): Promise<ProgramHandle>;
  /**
   * Checks and plans a run. It writes the bytes of the new outputs, the bytes of the temporaries, 2
   * if the run is too brief for a thread, 1 if it is likely to be, or else 0, and then for each output the input that it overwrites, or -1,
   * and its sizes.
   */
  measure(...request: [...Request, answer: Float64Array]): void;
  run(...request: [...Request, id: number]): Promise<Output[]>;
  runSync(...request: Request): Output[];
  /**
   * Does a run from a `Parcel`'s bytes, and writes its measures. A brief one gives true, and another
   * the promise of its outputs. False, with nothing done, if it takes too much memory or grows a cache.
   */
  runParcel(
    client: ClientHandle,
    program: ProgramHandle,
    parcel: Uint8Array,
    answer: Float64Array,
  ): boolean | Promise<BufferHandle[]>;
  /** Has the run with this `id` reject as soon as its threads have left it. */
  abort(client: ClientHandle, id: number): void;

  /** Starts or stops noting the time of each step of a program. */
  timeSteps(program: ProgramHandle, isOn: boolean): void;
  /** Gives, and forgets, what has been noted. */
  takeStepTimes(program: ProgramHandle): StepTime[];
}

let addon: Addon | undefined;

export function openAddon(): Addon {
  addon ??= loadAddon<Addon>(new URL('../', import.meta.url), 'cpu');
  return addon;
}
