// Calls the kernels as docs/kernels.md describes them.

import { readFileSync } from 'node:fs';
import { type Client, type DType, type HostTensor, hostTensor } from '@tensorport/core';
import { beforeEach, describe, expect } from 'vitest';
import { connect, stablehlo } from './programs.js';

export type Shape = readonly number[];
type Type = { readonly dtype: DType; readonly shape: Shape };
type Attribute = boolean | number | { int32: number } | Shape;

export interface Call {
  readonly target: string;
  readonly operands: readonly HostTensor[];
  readonly attributes: Readonly<Record<string, Attribute>>;
  readonly result: Type;
}

const CPU_FLAGS = readFileSync('/proc/cpuinfo', 'utf8').split(/\s+/);
const BUILDS = (
  [
    { kernels: 'avx512', needs: ['avx512f', 'avx2', 'fma'] },
    { kernels: 'avx2', needs: ['avx2', 'fma'] },
    { kernels: 'baseline', needs: [] },
  ] as const
).map(({ kernels, needs }) => ({
  kernels,
  missing: needs.filter((flag) => !CPU_FLAGS.includes(flag)),
}));

type Build = (typeof BUILDS)[number]['kernels'];

export const BEST_BUILD = BUILDS.find(({ missing }) => missing.length === 0)?.kernels;

export function describeEachBuild(define: (kernels: Build) => void) {
  describe.each(BUILDS)('the $kernels build', ({ kernels, missing }) => {
    beforeEach(({ skip }) => skip(missing.length > 0, `this CPU lacks ${missing.join(', ')}`));
    define(kernels);
  });
}

export const countOf = (shape: Shape) => shape.reduce((count, size) => count * size, 1);

/** Each index into `shape`, in row-major order. */
export function indicesOf(shape: Shape): number[][] {
  return shape.reduce<number[][]>(
    (heads, length) => heads.flatMap((head) => Array.from({ length }, (_, at) => [...head, at])),
    [[]],
  );
}

export function offsetOf(index: Shape, shape: Shape) {
  return index.reduce((offset, at, axis) => offset * shape[axis] + at, 0);
}

export function zeros(shape: Shape, dtype: DType = 'float32') {
  return hostTensor(dtype, shape, new Array(countOf(shape)).fill(0));
}

export function marks(shape: Shape, isSet: (index: number[]) => boolean = () => true) {
  return hostTensor('bool', shape, indicesOf(shape).map(isSet).map(Number));
}

const ELEMENTS = {
  bool: 'i1',
  int8: 'i8',
  uint8: 'ui8',
  int16: 'i16',
  int32: 'i32',
  bfloat16: 'bf16',
  float32: 'f32',
};

const typeText = ({ dtype, shape }: Type) => `tensor<${[...shape, ELEMENTS[dtype]].join('x')}>`;

const layoutText = ({ shape }: Type) =>
  `dense<[${[...shape.keys()].reverse()}]> : tensor<${shape.length}xindex>`;

function attributeText(value: Attribute) {
  if (typeof value === 'boolean') return `${value}`;
  if (typeof value !== 'number') {
    return 'int32' in value ? `${value.int32} : i32` : `array<i64: ${value}>`;
  }
  const [bits] = new Uint32Array(Float32Array.of(value).buffer);
  return `0x${bits.toString(16).padStart(8, '0')} : f32`;
}

/** One program that makes all the calls, and takes their operands in order. */
export function programOf(calls: readonly Call[]) {
  const parameters = calls.flatMap(({ operands }, call) =>
    operands.map((operand, at) => `%x${call}_${at}: ${typeText(operand)}`),
  );
  const lines = calls.map(({ target, operands, attributes, result }, call) => {
    const fields = Object.entries(attributes).map(([name, x]) => `${name} = ${attributeText(x)}`);
    const names = operands.map((_, at) => `%x${call}_${at}`);
    return `%y${call} = stablehlo.custom_call @${target}(${names}) {
      api_version = 4 : i32, backend_config = {${fields}},
      operand_layouts = [${operands.map(layoutText)}], result_layouts = [${layoutText(result)}]
    } : (${operands.map(typeText)}) -> ${typeText(result)}`;
  });
  const results = calls.map(({ result }) => typeText(result));
  return stablehlo(`func.func @main(${parameters}) -> (${results}) {
    ${lines.join('\n')}
    return ${calls.map((_, call) => `%y${call}`)} : ${results}
  }`);
}

async function runCalls(client: Client, calls: readonly Call[]) {
  using executable = await client.compile(programOf(calls));
  using results = await executable.run(calls.flatMap(({ operands }) => operands));
  return (await Promise.all(results.map((result) => result.read()))) as ArrayLike<number>[];
}

export interface Case {
  readonly name: string;
  readonly call: Call;
  /** Nothing for an element of a row that is skipped. */
  readonly expected: readonly (number | undefined)[];
}

/** The kernels must come within `tolerance`, and give the same bits on one thread and on two. */
export async function expectCases(
  kernels: Build,
  casesFor: (client: Client) => Case[],
  tolerance: number,
) {
  const clients = await Promise.all([1, 2].map((threads) => connect({ kernels, threads })));
  const cases = casesFor(clients[0]);
  const calls = cases.map(({ call }) => call);
  const [one, two] = await Promise.all(clients.map((client) => runCalls(client, calls)));
  for (const [position, { name, expected }] of cases.entries()) {
    const actual = one[position];
    const isClose = (value: number, at: number) =>
      Number.isFinite(value)
        ? Math.abs(actual[at] - value) <= tolerance * Math.max(1, Math.abs(value))
        : Object.is(actual[at], value);
    const wrong = expected.findIndex(
      (value, at) =>
        value !== undefined && !(isClose(value, at) && Object.is(two[position][at], actual[at])),
    );
    const found = `${actual[wrong]} and ${two[position][wrong]}`;
    expect(actual.length, name).toBe(expected.length);
    expect(wrong, `${name}: [${wrong}] is ${found}, not ${expected[wrong]}`).toBe(-1);
  }
}

/** Operands by position, attributes by name, and the result. */
type Mistake = Record<number, HostTensor> & Partial<Pick<Call, 'attributes' | 'result'>>;

/** Each change to `good` must be refused with its message, and `good` must run afterwards. */
export async function expectRefusals(
  client: Client,
  good: Call,
  mistakes: readonly (readonly [Mistake, string])[],
) {
  for (const [{ attributes, result = good.result, ...changed }, message] of mistakes) {
    const call = {
      target: good.target,
      operands: Object.assign([...good.operands], changed),
      attributes: { ...good.attributes, ...attributes },
      result,
    };
    await expect(runCalls(client, [call]), message).rejects.toMatchObject({
      code: 'INVALID_ARGUMENT',
      message: expect.stringContaining(message),
    });
  }
  expect((await runCalls(client, [good]))[0]).toHaveLength(countOf(good.result.shape));
}
