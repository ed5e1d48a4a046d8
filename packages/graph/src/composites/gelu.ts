import { plainGelu } from '../ir/error-function.js';
import { splatOf } from '../ir/literal.js';
import { make, operand, type Value } from '../ir/value.js';
import { Composite } from './composite.js';
import { asProduct, eitherWay, isClose, operandsOf } from './patterns.js';

/** The node of `gelu`. */
export const GELU = new Composite<object>({
  expand: (node) => plainGelu(operand(node)),
  call: ({ operands, dtype, shape }, _, { takesSteps }) =>
    takesSteps && dtype === 'float32'
      ? make({ kind: 'elementwise', name: 'gelu' }, operands, dtype, shape)
      : undefined,
  untransposed: (attributes) => attributes,
});

/** x Φ(x), where Φ is the normal distribution function. */
export function gelu(x: Value): Value {
  return GELU.make({}, [x], x);
}

/** Finds `x * (1 + erf(x / √2)) / 2`, with its factors in any order and its numbers anywhere. */
export function matchGelu(value: Value): Value | undefined {
  if (value.dtype !== 'float32' || value.operation.kind !== 'elementwise') return undefined;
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
