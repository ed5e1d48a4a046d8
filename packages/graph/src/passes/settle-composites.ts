import { type Support, settle } from '../composites/composite.js';
import { widened } from '../ir/elementwise.js';
import { plainErf } from '../ir/error-function.js';
import { is, operand, type Value } from '../ir/value.js';
import type { Rule } from '../ir/walk.js';

/** Gives each composite to the client if it takes that node, and expands the rest. */
export function settleComposites(support: Support): Rule {
  /** What has become of each node with several results. */
  const outcomes = new Map<Value, readonly Value[]>();
  return (value) => {
    if (is(value, 'result')) return outcomes.get(operand(value))?.[value.operation.index];
    if (is(value, 'elementwise')) {
      const isInexact = value.operation.name === 'erf' && !support.takesSteps;
      return isInexact ? widened(operand(value), plainErf) : undefined;
    }
    if (!is(value, 'composite')) return undefined;
    const outcome = settle(value, support);
    if (!Array.isArray(outcome)) return outcome;
    outcomes.set(value, outcome);
    return undefined;
  };
}
