import type { Steps } from '@tensorport/core/backend';
import type { Frame } from '../executor/frame.js';
import { Scope } from '../ir/scope.js';
import { is, type Value } from '../ir/value.js';
import type { Lowered } from '../passes/lower.js';
import type { Entry, Traced } from './front-end.js';
import type { Parameter } from './parameters.js';
import type { Target } from './target.js';

/** A stage, lowered for every call that `scope` admits. */
export interface Trace extends Omit<Traced, 'results'> {
  readonly parameters: readonly Parameter[];
  readonly scope: Scope;
  readonly program: Lowered;
  /** The name of each of the program's outputs. */
  readonly computed: readonly string[];
  /** Results that are parameters under another name. */
  readonly renamed: ReadonlyMap<string, string>;
  /** The names of all results that are tensors. */
  readonly results: readonly string[];
}

/** Traces and lowers a stage on a call's values, or names the parameters that must be read first. */
export function* trace(
  { segment, parameters }: Entry,
  frame: Frame,
  target: Pick<Target, 'lower'>,
  scope: Scope = new Scope(),
): Steps<Trace | { readonly reads: readonly string[] }> {
  const traced = yield* segment.trace(parameters, frame, scope);
  if ('reads' in traced) return traced;
  const renamed = new Map<string, string>();
  const computed = new Map<string, Value>();
  for (const [name, value] of traced.results) {
    if (!is(value, 'parameter')) computed.set(name, value);
    else if (value.operation.name !== name) renamed.set(name, value.operation.name);
  }
  const program = yield* target.lower([...computed.values()]);
  const names = { results: [...traced.results.keys()], computed: [...computed.keys()], renamed };
  return { ...traced, ...names, parameters, scope, program };
}
