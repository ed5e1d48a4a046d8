import { isNumber } from '../ir/dim.js';
import { normalization } from '../ir/fused.js';
import { splatOf } from '../ir/literal.js';
import { sizeOf, type Value } from '../ir/value.js';
import { compact, eitherWay, operandsOf, reducedFrom } from './patterns.js';

/** Finds `x / sqrt(mean(x²) + epsilon)` along the last axis, where `x` may have had its mean taken off. */
export function fuseNormalization(value: Value): Value | undefined {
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
