// An approximation, whose steps a compiler may fuse as it likes. In primitives each would be fenced.

import type { Register, Writer } from './writer.js';

/** A minimax fit to Φ(-d) exp(d²/2) (3 + d), in u = d / (3 + d), up to d = 14.2. Its relative error is 5e-8. */
const FIT = [
  1.5, -2.090486526, 1.069193166, 0.2058926334, -0.2570429754, -0.112650651, -0.00584272353,
  0.1582281849, -0.0684255252,
];

/** d Φ(-d) of a float32 that is finite and not negative. */
export function normalTail(writer: Writer, d: Register): Register {
  const op = (name: string, ...operands: (Register | number)[]): Register =>
    writer.write(
      name,
      operands.map((x) => (typeof x === 'number' ? writer.constant(d, [x]) : x)),
      d,
    );
  const inverse = op('divide', 1, op('add', d, 3));
  const u = op('multiply', d, inverse);
  const fit = (FIT as (Register | number)[]).reduceRight((sum, next) =>
    op('add', op('multiply', sum, u), next),
  );
  // For the least normal numbers, u itself underflows.
  const weighted = op('multiply', op('multiply', fit, inverse), d);
  return op('multiply', weighted, op('exponential', op('multiply', op('multiply', d, d), -0.5)));
}
