import type { HostTensor } from '../../host/host-tensor.js';
import { expectBytes } from '../expectations.js';
import type { Dice } from './dice.js';
import type { Values } from './world.js';

const PERIOD = 4;
/** Large enough that copies are paced, and reads take a thread. */
const LONG = 2 ** 19 + PERIOD;

export function randomLength(dice: Dice): number {
  return dice.oneIn(5) ? LONG : PERIOD;
}

export function randomValues(dice: Dice, length: number = randomLength(dice)): Values {
  return { length, pattern: Array.from({ length: PERIOD }, () => dice.below(2000) - 1000) };
}

export function hostOf({ pattern, length }: Values): HostTensor<'float32'> {
  const data = new Float32Array(length);
  data.set(pattern);
  for (let done = PERIOD; done < length; done *= 2) data.copyWithin(done, 0, done);
  return { dtype: 'float32', shape: [length], data };
}

/** What the arithmetic program gives. */
export function sumAndDifference(a: Values, b: Values): Values[] {
  return [1, -1].map((sign) => ({
    length: a.length,
    pattern: a.pattern.map((value, at) => Math.fround(value + sign * (b.pattern[at] as number))),
  }));
}

export function expectHolds(data: ArrayBufferView, values: Values, offset = 0): void {
  expectBytes(data, hostOf(values).data.subarray(offset));
}
