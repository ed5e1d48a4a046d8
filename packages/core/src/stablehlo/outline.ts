import type { Steps } from '../async/steps.js';
import { TensorportError } from '../errors.js';

/** A function, and the symbols that it names. */
export interface FunctionFacts {
  readonly callees: Set<string>;
  hasBody: boolean;
}

/** What the reader of either form finds in a program. */
export interface Outline {
  readonly functions: ReadonlyMap<string, FunctionFacts>;
  /** The highest device id that a collective names, 0 if they name none, or -1 if there are none. */
  readonly highestDevice: number;
  /** The module's `mhlo.num_replicas` times its `mhlo.num_partitions`. */
  readonly declaredDevices: number;
  readonly hasCroppingWindow: boolean;
  spellOut(donors: ReadonlySet<number>): Steps<Uint8Array>;
}

/** The attribute of a parameter whose memory an output may reuse. */
const DONOR = 'jax.buffer_donor';
/** A parameter that has one of these already says how it is reused. */
export const DONOR_MARKS: readonly string[] = [DONOR, 'tf.aliasing_output'];
/** The attributes by which a collective lists devices. */
export const DEVICE_LISTS: readonly string[] = ['replica_groups', 'source_target_pairs'];
export const DEVICE_COUNTS: readonly string[] = ['mhlo.num_replicas', 'mhlo.num_partitions'];
/** The attributes by which an operation names the functions that it calls. */
export const CALLEES: readonly string[] = ['callee', 'decomposition', 'called_computations'];

/** The key and the value that mark a donor, as MLIR writes them. */
export function donorEntry(dialect: 'builtin' | 'vhlo'): [key: string, value: string] {
  if (dialect === 'builtin') return [`"${DONOR}"`, 'true'];
  return [`#vhlo.string_v1<"${DONOR}">`, '#vhlo.bool_v1<true>'];
}

/** The attribute that makes a dialect's comparison signed, as MLIR writes it. */
export function signedOrder(dialect: string): string {
  return `#${dialect}<comparison_type${dialect === 'vhlo' ? '_v1' : ''} SIGNED>`;
}

/** No list that is read here is longer, so a hostile one costs little. */
export const MAX_LIST_LENGTH = 2 ** 16;

/** Little-endian integers of 64 bits. */
export function integersIn(bytes: Buffer): number[] {
  const length = Math.min(Math.floor(bytes.length / 8), MAX_LIST_LENGTH);
  return Array.from({ length }, (_, at) => Number(bytes.readBigInt64LE(8 * at)));
}

/** Whether a `reduce_window` with these attributes does nothing but crop. */
export function onlyCrops(listOf: (attribute: string) => readonly number[]): boolean {
  const padding = listOf('padding');
  const steps = ['window_dimensions', 'window_strides', 'base_dilations'].flatMap(listOf);
  const crops = padding.some((edge) => edge < 0) && padding.every((edge) => edge <= 0);
  return crops && steps.every((step) => step === 1);
}

export function refusal(reason: string, fix: string): TensorportError {
  return new TensorportError('COMPILE_FAILED', `the program does not compile: ${reason}`, { fix });
}

/** Compilers follow calls and regions by recursion. XLA overflows its stack at about 1,000. */
export const MAX_DEPTH = 256;

export function tooDeep(what: string, fix: string): TensorportError {
  const detail = `the program's ${what} must nest at most ${MAX_DEPTH} deep, but go deeper.`;
  return new TensorportError('LIMIT_EXCEEDED', detail, { fix });
}
