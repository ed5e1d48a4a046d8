import type { Steps } from '../async/steps.js';
import { MAX_DEPTH, type Outline, refusal, tooDeep } from './outline.js';

/**
 * Throws if a function calls itself, lies too deep, or is needed and has no body. On these XLA ends
 * the process, and IREE may never finish.
 */
export function* checkCallGraph(functions: Outline['functions']): Steps {
  /** The length of the longest chain of calls that starts at each function. */
  const heights = new Map<string, number>();
  const callers = new Set<string>();
  function* visit(name: string): Steps<number> {
    const facts = functions.get(name);
    if (!facts) return 0;
    if (!facts.hasBody) throw refusal(`@${name} has no body that returns.`, 'Define it.');
    if (callers.has(name)) {
      const chain = [...callers, name].map((caller) => `@${caller}`).join(' -> ');
      throw refusal(`it must have no recursion, but ${chain} is a cycle.`, 'Use stablehlo.while.');
    }
    const known = heights.get(name);
    if (callers.size + (known ?? 1) > MAX_DEPTH) {
      throw tooDeep('calls', 'Inline some of its functions.');
    }
    if (known !== undefined) return known;
    yield;
    let height = 1;
    callers.add(name);
    for (const callee of facts.callees) height = Math.max(height, 1 + (yield* visit(callee)));
    callers.delete(name);
    heights.set(name, height);
    return height;
  }
  yield* visit('main');
  // XLA converts a function even if nothing calls it.
  for (const [name, { hasBody }] of functions) if (hasBody) yield* visit(name);
}
