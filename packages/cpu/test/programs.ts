import type { HostTensor, Program } from '@tensorport/core';
import type { ConformancePrograms } from '@tensorport/core/conformance';
import { programOf, Writer } from './writer.js';

export const SLOW_WIDTH = 4096;

export function sizes(...values: number[]): HostTensor<'int64'> {
  return { dtype: 'int64', shape: [values.length], data: BigInt64Array.from(values, BigInt) };
}

/** Sums `size × SLOW_WIDTH` ones in one step, which takes time but no memory. */
function slow(): Program {
  const writer = new Writer(1);
  const ones = writer.step({ kind: 'literal', elements: Array(SLOW_WIDTH).fill(1) }, [], {
    dtype: 'float64',
    shape: [SLOW_WIDTH],
  });
  const attributes = { kind: 'reduce', reducer: 'add', axes: [0, 1] };
  return writer.program(writer.step(attributes, [writer.repeat(ones, { at: 0 })], { shape: [] }));
}

function oversized(): Program {
  const writer = new Writer();
  return writer.program(writer.repeat(writer.parameter('float32', [4]), 2 ** 19, 2 ** 19));
}

export const programs: ConformancePrograms = {
  sumAndDifference(shape) {
    const writer = new Writer();
    const operands = [writer.parameter('float32', shape), writer.parameter('float32', shape)];
    return writer.program(writer.apply('add', ...operands), writer.apply('subtract', ...operands));
  },

  identity(dtype, shape) {
    const writer = new Writer();
    return writer.program(writer.parameter(dtype, shape));
  },

  slow: slow(),
  oversized: oversized(),
  invalid: programOf({
    sizeCount: 0,
    parameters: [],
    steps: [{ kind: 'noSuchStep', operands: [], results: [] }],
    outputs: [],
  }),
};
