import { gelu } from '../ir/fused.js';
import { splatOf } from '../ir/literal.js';
import type { Value } from '../ir/value.js';
import { asProduct, eitherWay, isClose, operandsOf } from './patterns.js';

/** Finds `x * (1 + erf(x / √2)) / 2`, with its factors in any order and its numbers anywhere. */
export function fuseGelu(value: Value): Value | undefined {
  if (value.dtype !== 'float32') return undefined;
  const { scale, factors } = asProduct(value);
  return eitherWay(factors, (x, sum) =>
    eitherWay(operandsOf(sum, 'add'), (offset, curve) => {
      const height = 0.5 / scale;
      const erf = soleFactor(curve, height);
      const argument = erf && operandsOf(erf, 'erf')?.[0];
      const isGelu =
        isClose(splatOf(offset), height) && argument && soleFactor(argument, Math.SQRT1_2) === x;
      return isGelu ? gelu(x) : undefined;
    }),
  );
}

/** What `value` is `expected` times of. */
function soleFactor(value: Value, expected: number): Value | undefined {
  const { scale, factors } = asProduct(value);
  return factors.length === 1 && isClose(scale, expected) ? factors[0] : undefined;
}
