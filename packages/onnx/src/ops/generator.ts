// A counter-based generator. A number is a hash of the run's key, the node, the iteration of each loop
// around it and the element's true position, so nothing has state and padding changes nothing.

import type { DType } from '@tensorport/core';
import type * as dims from '@tensorport/graph/dims';
import {
  add,
  convert,
  elementwise,
  fromSize,
  iota,
  multiply,
  narrow,
  reshape,
  scalar,
  toElement,
  type Value,
} from '@tensorport/graph/ir';
import type { Attributes } from './attributes.js';
import { allOf, type Call, type Operator, type Outcome, operator } from './operator.js';

/** The attribute that tells one node's stream from another's. */
export const ORDINAL = '\ud800ordinal';

/** The bits of a fraction below 1 that each dtype holds exactly. Default: those of float32. */
const PRECISION: Readonly<Partial<Record<DType, number>>> = {
  float64: 53,
  float16: 11,
  bfloat16: 8,
};

/** Gives fractions from 0 up to 1 for a float dtype, as float32 or float64. Each call gives others. */
export type Draw = (dtype: DType, shape: readonly dims.Dim[]) => Value;

/** Defines an operator that draws. Its node gets the key and the loops' counters as further inputs. */
export function drawing<const N extends number>(
  inputs: readonly [N, number],
  lower: (call: Call<N>, draw: Draw) => Outcome,
): Operator {
  const lowerDrawing = (call: Call<N>): Outcome => {
    const given: readonly (Value | undefined)[] = call.inputs;
    return lower(call, drawFrom(allOf(given.slice(inputs[1])), call.attributes));
  };
  return { ...operator(inputs, lowerDrawing), draws: () => true };
}

function drawFrom(sources: readonly Value[], attributes: Attributes): Draw {
  const ordinal = scalar('int64', attributes.int(ORDINAL, 0));
  const ownSeed = attributes.number('seed');
  let count = 0;
  return (dtype, shape) => {
    const [key, ...counters] = sources as [Value, ...Value[]];
    const seed = ownSeed === undefined ? narrow(key, 0, 1, 1) : bitsOf(ownSeed);
    const stream = [narrow(key, 0, 0, 1), seed, ordinal, ...counters, scalar('int64', count++)]
      .map((part) => reshape(part, []))
      .reduce(hash);
    return fractions(hash(stream, flatPositions(shape)), dtype);
  };
}

function bitsOf(number: number): Value {
  return word(new BigInt64Array(Float64Array.of(number).buffer)[0] as bigint);
}

function word(bits: bigint): Value {
  return scalar('int64', toElement(BigInt.asIntN(64, bits)));
}

/** The number at `position` in the sequence of SplitMix64 from `state`. */
function hash(state: Value, position: Value): Value {
  const fold = (x: Value, by: number): Value =>
    elementwise('xor', x, elementwise('shiftRight', x, by));
  const start = add(state, multiply(add(position, 1), word(0x9e3779b97f4a7c15n)));
  const stirred = multiply(fold(start, 30), word(0xbf58476d1ce4e5b9n));
  return fold(multiply(fold(stirred, 27), word(0x94d049bb133111ebn)), 31);
}

function flatPositions(shape: readonly dims.Dim[]): Value {
  return shape.reduce<Value>(
    (outer, size, axis) =>
      add(multiply(outer, fromSize('int64', size)), iota('int64', shape, axis)),
    scalar('int64', 0),
  );
}

function fractions(words: Value, dtype: DType): Value {
  const bits = PRECISION[dtype] ?? 24;
  const top = elementwise('shiftRight', words, 64 - bits);
  return multiply(convert(top, dtype === 'float64' ? dtype : 'float32'), 2 ** -bits);
}
