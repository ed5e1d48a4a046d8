import { FLAVOURS, type Flavour } from './flavours.js';

/** In the order of `nvinfer1::DataType`. */
const DTYPES = [
  'float32',
  'float16',
  'int8',
  'int32',
  'bool',
  'uint8',
  'float8e4m3fn',
  'bfloat16',
  'int64',
  'int4',
  'float4e2m1',
  'float8e8m0',
] as const;

/** The kind of node that gives each output. Those of `sumAndDifference` take both inputs. */
const NODES = {
  identity: 'Identity',
  slow: 'Slow',
  nonZero: 'NonZero',
  failing: 'Fail',
  faulting: 'Fault',
} as const;

type Shape = readonly number[];

/** An input of a plan. */
export interface InputDescription {
  /** One that TensorRT has. */
  readonly dtype: string;
  /** -1 is a dynamic size. */
  readonly shape: Shape;
  /** Makes the engine list it as a shape tensor on the host, or as CHW4. Such a plan cannot run. */
  readonly kind?: 'host' | 'vectorized';
}

/** What a plan of the double computes. The README lists the operations. */
export interface PlanDescription {
  readonly operation: 'sumAndDifference' | keyof typeof NODES;
  /** The inputs in order, by name. */
  readonly inputs: Readonly<Record<string, InputDescription>>;
  /** The names of the outputs, which are `output0` and so on by default. */
  readonly outputs?: readonly string[];
  /** Each has a range for every dynamic input. `opt` is `max` by default. */
  readonly profiles?: readonly Readonly<Record<string, { min: Shape; opt?: Shape; max: Shape }>>[];
  /** The flavour that loads it, which is `'rtx'` by default. To the other, it is foreign. */
  readonly flavour?: Flavour;
}

/** Writes a plan for the double, in the format that native/plan.cc reads. */
export function makePlan(description: PlanDescription): Uint8Array {
  const { inputs, profiles = [], flavour = 'rtx' } = description;
  const lines = [
    ...Object.entries(inputs).map(
      ([name, { dtype, shape }]) => `input ${quote(name)} ${codeOf(dtype)} ${dimensions(shape)}`,
    ),
    ...Object.entries(inputs).flatMap(([name, { kind }]) =>
      kind ? [`${kind} ${quote(name)}`] : [],
    ),
    ...nodesOf(description).flatMap(([node, ...operands], index) => {
      const output = quote(description.outputs?.[index] ?? `output${index}`);
      return [`${node} ${output} ${operands.join(' ')}`, `output ${output}`];
    }),
    ...profiles.flatMap((profile) => [
      'profile',
      ...Object.entries(profile).map(
        ([name, { min, max, opt = max }]) =>
          `range ${quote(name)} ${[min, opt, max].map(dimensions).join(' ')}`,
      ),
    ]),
  ];
  const body = `${lines.join('\n')}\n`;
  const header = `tensorrt-double ${FLAVOURS[flavour].version} ${checksum(body)}\n`;
  return new TextEncoder().encode(header + body);
}

function nodesOf({ operation, inputs }: PlanDescription): string[][] {
  const names = Object.keys(inputs).map(quote);
  if (operation === 'sumAndDifference') return ['Add', 'Sub'].map((node) => [node, ...names]);
  return names.map((name) => [NODES[operation], name]);
}

function codeOf(dtype: string): number {
  const code = (DTYPES as readonly string[]).indexOf(dtype);
  if (code < 0) throw new Error(`TensorRT has no ${dtype}. It has ${DTYPES.join(', ')}.`);
  return code;
}

function quote(name: string): string {
  return JSON.stringify(name);
}

function dimensions(shape: Shape): string {
  return [shape.length, ...shape].join(' ');
}

/** FNV-1a. */
function checksum(text: string): number {
  return Buffer.from(text).reduce(
    (hash, byte) => Math.imul(hash ^ byte, 16777619) >>> 0,
    2166136261,
  );
}
