import { isNumber } from '../ir/dim.js';
import { add, multiply } from '../ir/elementwise.js';
import { callKernel } from '../ir/kernel.js';
import { broadcast } from '../ir/layout.js';
import { scalar, splatOf } from '../ir/literal.js';
import { standardize } from '../ir/statistics.js';
import { is, sizeOf, type Value } from '../ir/value.js';
import { Composite } from './composite.js';
import { compact, eitherWay, operandsOf, reducedFrom } from './patterns.js';

/** The node of `normalization`. Its operands are x, a vector of scales and, once it has one, of biases. */
export const NORMALIZATION = new Composite<{ readonly epsilon: number; readonly centers: boolean }>(
  {
    expand(node, { epsilon, centers }) {
      const [x, scale, bias] = node.operands as [Value, Value, Value?];
      const { standard } = standardize(x, [x.shape.length - 1], epsilon, centers);
      const scaled = splatOf(scale) === 1 ? standard : multiply(standard, scale);
      return bias ? add(scaled, bias) : scaled;
    },

    call(node, { epsilon, centers }, { kernels: { normalization: kernel } }) {
      if (!kernel) return undefined;
      const [input, scale, bias] = node.operands as [Value, Value, Value?];
      const sum = operandsOf(input, 'add');
      const [x, ...residual] = sum?.every((term) => !is(term, 'broadcast')) ? sum : [input];
      return callKernel(kernel, {
        operands: [
          { batched: x },
          { valid: node.shape.slice(0, -1) },
          { shared: scale },
          { shared: bias ?? broadcast(scalar('float32', 0), scale.shape) },
          ...residual.map((batched) => ({ batched })),
        ],
        attributes: { epsilon, centers },
        result: node,
        products: 0,
      });
    },
  },
);

/**
 * `x / sqrt(mean(x²) + epsilon)` along the last axis, after `x` loses its mean if it `centers`. It is
 * undefined for an `x` that no kernel would take.
 */
export function normalization(x: Value, epsilon: number, centers: boolean): Value | undefined {
  const length = sizeOf(x, -1);
  if (x.dtype !== 'float32' || x.isFixed || x.shape.length < 2 || !isNumber(length))
    return undefined;
  const ones = broadcast(scalar(x.dtype, 1), [length]);
  return NORMALIZATION.make({ epsilon, centers }, [x, ones], x);
}

/** Finds `x / sqrt(mean(x²) + epsilon)` along the last axis, where `x` may have had its mean taken off. */
export function matchNormalization(value: Value): Value | undefined {
  const [dividend, divisor] = operandsOf(value, 'divide') ?? [];
  if (dividend && divisor) return normalized(dividend, operandsOf(compact(divisor), 'sqrt')?.[0]);
  return eitherWay(operandsOf(value, 'multiply'), (x, factor) =>
    normalized(x, underInverseRoot(compact(factor))),
  );
}

function underInverseRoot(value: Value): Value | undefined {
  const [one, root] = operandsOf(value, 'divide') ?? [];
  if (one && root && splatOf(one) === 1) return operandsOf(root, 'sqrt')?.[0];
  const [base, exponent] = operandsOf(value, 'power') ?? [];
  return exponent && splatOf(exponent) === -0.5 ? base : operandsOf(value, 'rsqrt')?.[0];
}

function normalized(x: Value, spread: Value | undefined): Value | undefined {
  return eitherWay(spread && operandsOf(spread, 'add'), (variance, offset) => {
    const epsilon = splatOf(offset);
    const squares = averagedFrom(variance);
    const [a, b] = (squares && operandsOf(squares, 'multiply')) ?? [];
    if (epsilon === undefined || !a || a !== b) return undefined;
    // Some exporters take the mean off twice: once for the variance, and once for the result.
    const input = uncentered(x);
    if (a !== x && (!input || input !== uncentered(a))) return undefined;
    return normalization(input ?? x, epsilon, input !== undefined);
  });
}

function uncentered(value: Value): Value | undefined {
  const [x, mean] = operandsOf(value, 'subtract') ?? [];
  return mean && averagedFrom(compact(mean)) === x ? x : undefined;
}

function averagedFrom(mean: Value): Value | undefined {
  const averaged = reducedFrom(mean, 'mean');
  if (averaged) return averaged;
  const [sum, count] = operandsOf(mean, 'divide') ?? [];
  const source = sum && reducedFrom(sum, 'add');
  const length = source && sizeOf(source, -1);
  return count && isNumber(length) && splatOf(count) === length ? source : undefined;
}
