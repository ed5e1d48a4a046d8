import { type Support, settle } from '../composites/composite.js';
import { widened } from '../ir/elementwise.js';
import { plainErf } from '../ir/error-function.js';
import { is, make, operand, type Value } from '../ir/value.js';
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
    const outcome = settle(support.takesSteps ? value : keptPacked(value), support);
    if (!Array.isArray(outcome)) return outcome;
    outcomes.set(value, outcome);
    return undefined;
  };
}

/** A node on packed weights, whose expansion is then part of the program. Only its parts stay in memory. */
function keptPacked(node: Value<'composite'>): Value<'composite'> {
  if (node.isFixed || !('coding' in node.operation.attributes)) return node;
  const operands = node.operands.map((x) =>
    x.isFixed ? make({ kind: 'convert', isRepeated: true }, [x], x.dtype, x.shape) : x,
  );
  return { ...node, operands };
}
