// Runs single steps on operands in many layouts, and holds them to plain arithmetic.

import { createClient, type DType, hostTensor } from '@tensorport/core';
import { afterAll, beforeAll, describe, expect } from 'vitest';
import { openAddon } from '../../src/addon.js';
import cpu, { type CpuClient } from '../../src/index.js';
import { type Value, Writer } from '../writer.js';

export type Shape = readonly number[];

/** How an operand lies in memory. `roomy` has spare elements along each axis, as a cache does. */
export const LAYOUTS = ['dense', 'transposed', 'roomy', 'reversed', 'spaced'] as const;
export type Layout = (typeof LAYOUTS)[number];

export interface Operand {
  readonly shape: Shape;
  readonly at: (index: Shape) => number;
  readonly dtype?: DType;
  readonly layout?: Layout;
  /** The shape that the step sees, to which sizes of 1 are broadcast. */
  readonly repeatedTo?: Shape;
}

export interface Case {
  readonly step: object;
  readonly operands: readonly Operand[];
  readonly shape: Shape;
  readonly dtype?: DType;
}

export const range = (length: number) => Array.from({ length }, (_, at) => at);
const countOf = (shape: Shape) => shape.reduce((count, size) => count * size, 1);

/** What `at` gives for each index into `shape`, in row-major order. */
export function tabulate<T>(shape: Shape, at: (index: Shape) => T): T[] {
  const index = shape.map(() => 0);
  return Array.from({ length: countOf(shape) }, () => {
    const value = at([...index]);
    for (let axis = shape.length - 1; axis >= 0 && ++index[axis] === shape[axis]; axis--) {
      index[axis] = 0;
    }
    return value;
  });
}

export function sum(count: number, term: (at: number) => number) {
  let total = 0;
  for (let at = 0; at < count; at++) total += term(at);
  return total;
}

/** Float32 numbers from -1 to 1, which `change` may then turn into others. */
export function noise(shape: Shape, seed: number, change = (x: number) => x): Operand {
  const at = (index: Shape) => {
    let bits = Math.imul(seed + 1, 0x9e3779b1);
    for (let axis = 0; axis < shape.length; axis++) {
      bits = Math.imul(bits ^ (bits >>> 15) ^ (shape[axis] === 1 ? 0 : index[axis]), 0x85ebca6b);
    }
    return change((Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35) >> 8) / 2 ** 23);
  };
  return { shape, at };
}

export const kernel = (target: string, attributes: object) => ({
  kind: 'kernel',
  target,
  attributes,
});

/** What lies between an operand's elements. No result is right if a step reads it. */
const filler = (index: Shape) => (sum(index.length, (axis) => index[axis]) % 2 ? 77 : -77);

/** The array that holds an operand, and the step that views it. */
function store({ shape, at, layout = 'dense' }: Operand): Operand & { view?: object } {
  if (layout === 'dense' || countOf(shape) === 0) return { shape, at };
  if (layout === 'transposed') {
    const view = { kind: 'transpose', permutation: range(shape.length).reverse() };
    return { shape: shape.toReversed(), at: (index) => at(index.toReversed()), view };
  }
  const stepOf = (axis: number) => {
    if (layout === 'reversed') return axis < shape.length - 1 ? -1 : 1;
    return layout === 'spaced' && axis === shape.length - 1 ? 3 : 1;
  };
  const steps = range(shape.length).map(stepOf);
  const starts = shape.map((size, axis) => (steps[axis] < 0 ? size - 1 : 0));
  const spare = (axis: number) => (layout === 'roomy' && shape[axis] > 1 ? 1 : 0);
  return {
    shape: shape.map((size, axis) => size * Math.abs(steps[axis]) + spare(axis)),
    at(stored) {
      const index = stored.map((place, axis) => Math.abs((place - starts[axis]) / steps[axis]));
      const isOwn = index.every((place, axis) => Number.isInteger(place) && place < shape[axis]);
      return isOwn ? at(index) : filler(stored);
    },
    view: { kind: 'slice', starts, steps },
  };
}

/** The program of a case and its inputs. Numbers come and go as float64. */
function programOf({ step, operands, shape, dtype }: Case) {
  const writer = new Writer();
  const arrays = operands.map(store);
  const parameters = arrays.map((array) => writer.parameter('float64', array.shape));
  const viewOf = (operand: Operand, at: number): Value => {
    const { dtype = 'float32', shape, repeatedTo } = operand;
    const { view } = arrays[at];
    const array = writer.step({ kind: 'convert' }, [parameters[at]], { dtype });
    const own = view ? writer.step(view, [array], { shape }) : array;
    const axes = range(shape.length);
    return repeatedTo
      ? writer.step({ kind: 'broadcast', axes }, [own], { shape: repeatedTo })
      : own;
  };
  const result = writer.step(step, operands.map(viewOf), { shape, ...(dtype && { dtype }) });
  return {
    program: writer.program(writer.step({ kind: 'convert' }, [result], { dtype: 'float64' })),
    inputs: arrays.map(({ shape, at }) => hostTensor('float64', shape, tabulate(shape, at))),
  };
}

async function run(client: CpuClient, { program, inputs }: ReturnType<typeof programOf>) {
  using executable = await client.compile(program);
  using results = await executable.run(inputs);
  return (await results[0].read()) as Float64Array;
}

/** The clients of one instruction set. */
export class Build {
  clients: CpuClient[] = [];

  get kernels() {
    return this.clients[0].kernels;
  }

  /** The step must come within `tolerance`, and give the same bits on one thread and on three. */
  async expect(given: Case, expectedAt: (index: Shape) => number, tolerance = 0) {
    const program = programOf(given);
    const [one, three] = await Promise.all(this.clients.map((client) => run(client, program)));
    const expected = tabulate(given.shape, expectedAt);
    const isClose = (value: number, at: number) =>
      Object.is(one[at], value) ||
      Math.abs(one[at] - value) < tolerance * Math.max(1, Math.abs(value));
    const wrong = expected.findIndex((x, at) => !isClose(x, at) || !Object.is(one[at], three[at]));
    const found = `[${wrong}] is ${one[wrong]} and ${three[wrong]}, not ${expected[wrong]}`;
    expect(one.length).toBe(expected.length);
    expect(wrong, `${found}, for ${JSON.stringify(given)}`).toBe(-1);
  }

  /** A step is refused when its program loads, or when a run is planned. */
  async expectRefusal(given: Case, message: string) {
    await expect(run(this.clients[0], programOf(given)), message).rejects.toMatchObject({
      code: expect.stringMatching(/^(INVALID_ARGUMENT|COMPILE_FAILED)$/),
      message: expect.stringContaining(message),
    });
  }
}

/** Defines tests for each instruction set that this CPU runs, or with `onlyBest` for the first. */
export function describeBuilds(define: (build: Build) => void, { onlyBest = false } = {}) {
  const sets = openAddon().instructionSets();
  describe.each(onlyBest ? sets.slice(0, 1) : sets)('the %s build', (kernels) => {
    const build = new Build();
    beforeAll(async () => {
      build.clients = await Promise.all(
        [1, 3].map((threads) => createClient(cpu, { kernels, threads })),
      );
    });
    afterAll(() => Promise.all(build.clients.map((client) => client.dispose())));
    define(build);
  });
}
