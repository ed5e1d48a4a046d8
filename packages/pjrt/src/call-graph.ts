import { TensorportError } from '@tensorport/core';
import { tokensOf } from './mlir-text.js';

/** The targets of custom calls are matched only to be passed over. */
const TOKEN =
  /(?:(?<defines>func\.func\s+(?:public\s+|(?<hidden>private|nested)\s+)?)|(?<custom>custom_call\s+))?@(?:[\w$.-]+|")|(?<returns>\breturn\b|"(?=\w+\.return"))/;

/** XLA follows calls by recursion, and overflows its stack at a depth of about 1,000. */
const MAX_CALL_DEPTH = 256;

interface FunctionFacts {
  readonly callees: Set<string>;
  hasBody: boolean;
}

/**
 * Throws if `main` reaches a function that has no body, that calls itself or that lies too deep, on
 * which XLA ends the process. Every other mistake in the text is left for the compiler to report.
 */
export function checkCallGraph(text: string): void {
  const functions = listFunctions(text);
  /** The length of the longest chain of calls that starts at each function. */
  const heights = new Map<string, number>();
  const callers = new Set<string>();
  const visit = (name: string): number => {
    const facts = functions.get(name);
    if (!facts) return 0;
    if (!facts.hasBody) throw refusal(`${name} has no body that returns.`, 'Define it.');
    if (callers.has(name)) {
      const chain = [...callers, name].join(' -> ');
      throw refusal(`XLA has no recursion, but ${chain} is a cycle.`, 'Use stablehlo.while.');
    }
    const known = heights.get(name);
    if (callers.size + (known ?? 1) > MAX_CALL_DEPTH) {
      const detail = `the program's calls must nest at most ${MAX_CALL_DEPTH} deep, but go deeper.`;
      throw new TensorportError('LIMIT_EXCEEDED', detail, { fix: 'Inline some of its functions.' });
    }
    if (known !== undefined) return known;
    let height = 1;
    callers.add(name);
    for (const callee of facts.callees) height = Math.max(height, 1 + visit(callee));
    callers.delete(name);
    heights.set(name, height);
    return height;
  };
  visit('@main');
}

function listFunctions(text: string): Map<string, FunctionFacts> {
  const functions = new Map<string, FunctionFacts>();
  let current: FunctionFacts | undefined;
  for (const { text: token, groups } of tokensOf(text, TOKEN)) {
    if (groups.defines) {
      // The compiler itself refuses a public function that has no body.
      current = { callees: new Set(), hasBody: !groups.hidden };
      functions.set(symbolIn(token), current);
    } else if (groups.returns) {
      if (current) current.hasBody = true;
    } else if (!groups.custom) {
      current?.callees.add(symbolIn(token));
    }
  }
  return functions;
}

function symbolIn(token: string): string {
  return token.slice(token.indexOf('@')).replaceAll('"', '');
}

function refusal(reason: string, fix: string): TensorportError {
  return new TensorportError('COMPILE_FAILED', `the program does not compile: ${reason}`, { fix });
}
