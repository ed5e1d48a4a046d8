// Tells a model's own shape conflicts from those that its caller's inputs cause.

import { TensorportError } from '@tensorport/core';
import type { Steps } from '@tensorport/core/backend';
import { Frame } from '@tensorport/graph';
import { type Guard, Scope } from '@tensorport/graph/ir';
import { declare } from '@tensorport/graph/trace';
import type { Route, Start } from './route.js';
import { Tracer } from './tracer.js';

/**
 * `error` from tracing a model's first stage, as `BAD_FILE` if no input could have avoided it. In doubt
 * it stays as it is.
 */
export function* assignBlame(
  error: unknown,
  route: Route,
  entry: Start,
  frame: Frame,
): Steps<unknown> {
  if (!isConflict(error) || entry.parameters.some(({ elements }) => elements)) return error;
  const certain = yield* conflictAtAnySize(route, entry, frame);
  const placeOf = ({ detail }: TensorportError): string | undefined => detail.split(')')[0];
  if (!certain || placeOf(certain) !== placeOf(error)) return error;
  return new TensorportError('BAD_FILE', error.detail);
}

/** Traces with a symbol for every open size, even 0 and 1, to a conflict that asks nothing of them. */
function* conflictAtAnySize(
  route: Route,
  entry: Start,
  given: Frame,
): Steps<TensorportError | undefined> {
  const [scope, frame] = [new WatchedScope(), new Frame()];
  const tracer = new Tracer(route.weights, new Map(entry.fixed));
  for (const parameter of entry.parameters) {
    const { dtype, shape } = given.get(parameter.name);
    frame.set(parameter.name, { dtype, shape: shape.map((size) => Math.max(size, 2)) });
    tracer.values.set(parameter.name, declare(parameter, frame, scope));
  }
  try {
    scope.hasDoubt = false;
    for (const _ of tracer.run(entry.nodes)) {
      scope.hasDoubt = false;
      yield;
    }
    return undefined;
  } catch (error) {
    return isConflict(error) && !scope.hasDoubt && !scope.hasSettled ? error : undefined;
  }
}

class WatchedScope extends Scope {
  /** Whether a comparison could have gone another way, other than by two sizes being unequal. */
  hasDoubt = false;
  /** Whether a symbol has been taken for a number, which later nodes cannot tell from a fixed one. */
  hasSettled = false;

  override hasSign(expression: Guard['expression'], sign: Guard['sign']): boolean {
    const holds = super.hasSign(expression, sign);
    if (sign !== 0 || !holds) this.hasDoubt = true;
    else if (expression.terms.some(({ atoms }) => atoms.length === 0)) this.hasSettled = true;
    return holds;
  }
}

function isConflict(error: unknown): error is TensorportError {
  return error instanceof TensorportError && error.code === 'INVALID_ARGUMENT';
}
