import { type DType, type HostTensor, hostTensor } from '@tensorport/core';
import { runPython } from '@tensorport/tooling';

/** A jitted function in each form that JAX saves it in, and one call of it. */
export interface JaxProgram {
  /** `Exported.mlir_module()`. */
  readonly text: string;
  /** `Exported.mlir_module_serialized`. */
  readonly bytecode: Uint8Array;
  /** `Exported.serialize()`, which wraps the bytecode in a format of JAX's own. */
  readonly flatbuffer: Uint8Array;
  /** jaxlib's `Client.serialize_executable()`, which holds machine code for this CPU. */
  readonly jaxlibExecutable: Uint8Array;
  /** The arguments, as one list of shards for each device. */
  readonly inputs: HostTensor[][];
  /** What JAX computes from them, in the same form. */
  readonly outputs: HostTensor[][];
}

/** The programs of python/export_programs.py. */
export interface JaxPrograms {
  readonly whileLoop: JaxProgram;
  readonly sort: JaxProgram;
  /** Takes weights, biases, examples and targets. Gives new weights and biases, and the loss. */
  readonly gradientStep: JaxProgram;
  /** The same, with the weights and biases in `donate_argnums`. */
  readonly donatingGradientStep: JaxProgram;
  /** A matrix product over a 2 × 2 mesh, annotated for the Shardy partitioner. */
  readonly shardyProduct: JaxProgram;
  /** The same, annotated for GSPMD. */
  readonly gspmdProduct: JaxProgram;
  /** The same, partitioned by `shard_map` and `psum`. */
  readonly shardMapProduct: JaxProgram;
  /** The text of a program from float32 [rows, 4], where `rows` is symbolic. */
  readonly polymorphic: string;
  /** The text of a program from float32 [4] that calls back into Python. */
  readonly hostCallback: string;
}

/** JSON has neither bytes nor tensors, so the script writes these in their place. */
type Encoded = { base64: string } | { dtype: DType; shape: number[]; values: number[] };

/** Runs JAX, which takes some seconds. The first call on a machine installs it. */
export async function exportJaxPrograms(): Promise<JaxPrograms> {
  const json = await runPython('jax', new URL('../python/export_programs.py', import.meta.url));
  return JSON.parse(json, decode) as JaxPrograms;
}

function decode(_key: string, value: Encoded | string | number): unknown {
  if (typeof value !== 'object') return value;
  if ('base64' in value) return Buffer.from(value.base64, 'base64');
  return 'dtype' in value ? hostTensor(value.dtype, value.shape, value.values) : value;
}

/** The names of the forms that `inEveryForm` gives. */
export const FORMS = [
  'text',
  'generic text',
  'VHLO text',
  'bytecode',
  'bytecode without properties',
  'portable artifact',
  'oldest portable artifact',
] as const;

export type Forms = Readonly<Record<(typeof FORMS)[number], string | Uint8Array>>;

/** Has JAX's copy of MLIR write each StableHLO text in every form. */
export async function inEveryForm<Name extends string>(
  texts: Readonly<Record<Name, string>>,
): Promise<Record<Name, Forms>> {
  const script = new URL('../python/convert_programs.py', import.meta.url);
  const json = await runPython('jax', script, Object.values<string>(texts));
  const forms = JSON.parse(json, decode) as Forms[];
  const entries = Object.keys(texts).map((name, at) => [name, forms[at]]);
  return Object.fromEntries(entries) as Record<Name, Forms>;
}
