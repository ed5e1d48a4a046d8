import { isNumber, same } from '../ir/dim.js';
import { callStep } from '../ir/kernel.js';
import { splatOf } from '../ir/literal.js';
import { is, operand, sizeOf, type Value } from '../ir/value.js';
import type { Support } from './composite.js';

/** With fewer, a window over a padded copy fills its vectors better. */
const LEAST_CHANNELS = 8;
const MOST_TAPS = 64;

const IDENTITIES: Readonly<Record<string, number>> = { add: 0, maximum: -Infinity };

/** Gives the kernel a window over a padded `[N, ...space, C]`, so that nothing is copied. */
export function callPooling(value: Value, { kernels: { pooling } }: Support): Value | undefined {
  const [padded] = value.operands;
  if (!pooling || !is(value, 'window') || !is(padded, 'pad') || value.isFixed) return undefined;
  const { reducer, sizes, strides, dilations } = value.operation;
  const x = operand(padded);
  const channels = sizeOf(x, -1);
  const isStill = (axis: number): boolean =>
    sizes.at(axis) === 1 && strides.at(axis) === 1 && same(sizeOf(x, axis), sizeOf(padded, axis));
  const fits =
    value.dtype === 'float32' &&
    sizes.length > 2 &&
    [0, -1].every(isStill) &&
    isNumber(channels) &&
    channels >= LEAST_CHANNELS &&
    sizes.reduce((count, size) => count * size) <= MOST_TAPS &&
    reducer in IDENTITIES &&
    splatOf(operand(padded, 1)) === IDENTITIES[reducer];
  if (!fits) return undefined;
  const lists = Object.entries({ sizes, strides, dilations, before: padded.operation.before });
  const ofSpace = Object.fromEntries(lists.map(([name, list]) => [name, list.slice(1, -1)]));
  return callStep(pooling, [x], { reducer, ...ofSpace }, value);
}
