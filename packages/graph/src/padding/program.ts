import type { Steps } from '@tensorport/core/backend';
import type { Dim } from '../ir/dim.js';
import type { Sizes } from '../ir/scope.js';
import { argument, type Value } from '../ir/value.js';
import type { Lowered } from '../passes/lower.js';
import type { Layout } from './layout.js';
import { Padder } from './padder.js';
import { padValues } from './rules.js';

/** A program for every call that fits a layout. */
export interface Padded {
  /** The parameters, then a scalar for each of `runtimeSizes`, then the constants. */
  readonly inputs: readonly Value[];
  readonly outputs: readonly Value[];
  readonly runtimeSizes: readonly Dim[];
}

/** Rewrites a program for a layout. `sizes` are those of any call that fits it. */
export function* padProgram(program: Lowered, layout: Layout, sizes: Sizes): Steps<Padded> {
  const { parameters, constants, outputs } = program;
  if (layout.pins.size === sizes.facts.length && !layout.requests) {
    return { inputs: [...parameters, ...constants], outputs, runtimeSizes: [] };
  }
  const padder = new Padder(layout, sizes);
  const padded = new Map<Value, Value>();
  for (const input of [...parameters, ...constants]) {
    padded.set(input, argument(input.dtype, input.shape.map(padder.capacity)));
  }
  const of = (values: readonly Value[]): Value[] =>
    values.map((value) => padded.get(value) as Value);
  const results = yield* padValues(outputs, padded, padder);
  return {
    inputs: [...of(parameters), ...padder.runtimeSizes.values(), ...of(constants)],
    outputs: results,
    runtimeSizes: [...padder.runtimeSizes.keys()],
  };
}
