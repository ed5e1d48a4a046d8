import type { Tensor } from '@tensorport/core';
import type { Steps } from '@tensorport/core/backend';
import { failure } from '../ir/check.js';
import { convert } from '../ir/elementwise.js';
import { concat, reshape } from '../ir/layout.js';
import { reduce } from '../ir/reduce.js';
import type { Sizes } from '../ir/scope.js';
import { axesFrom, type Check, is, operand, type Value } from '../ir/value.js';
import { rewrite } from '../ir/walk.js';

/** A program whose checks report through one more output. */
export interface Checked {
  /** If there are checks, the last is the status: each witness's least and greatest element. */
  readonly outputs: readonly Value[];
  readonly checks: readonly Check[];
}

export function* collectChecks(roots: readonly Value[]): Steps<Checked> {
  const checks: Check[] = [];
  const extremes: Value[] = [];
  const outputs = yield* rewrite(roots, (value) => {
    if (!is(value, 'check')) return undefined;
    const witness = convert(operand(value, 1), 'int64');
    const axes = axesFrom(0, witness.shape.length);
    checks.push(value.operation);
    for (const reducer of ['minimum', 'maximum'] as const) {
      extremes.push(reshape(reduce(witness, reducer, axes), [1]));
    }
    return operand(value);
  });
  return { outputs: checks.length > 0 ? [...outputs, concat(extremes, 0)] : outputs, checks };
}

/** A run's outputs less its status. It disposes them all if a check has failed. */
export async function verified(
  outputs: Tensor[],
  checks: readonly Check[],
  sizes: Sizes,
): Promise<Tensor[]> {
  if (checks.length === 0) return outputs;
  using status = outputs.at(-1) as Tensor;
  try {
    verifyStatus(checks, await status.as('int64').read(), sizes);
    return outputs.slice(0, -1);
  } catch (error) {
    for (const output of outputs) output.dispose();
    throw error;
  }
}

/** Throws for the first check that failed. Those after it may have seen garbage. */
function verifyStatus(checks: readonly Check[], status: BigInt64Array, sizes: Sizes): void {
  for (const [position, check] of checks.entries()) {
    const least = status[2 * position] as bigint;
    const greatest = status[2 * position + 1] as bigint;
    if (least < sizes.of(check.low)) throw failure(check, least, sizes.of);
    if (greatest > sizes.of(check.high)) throw failure(check, greatest, sizes.of);
  }
}
