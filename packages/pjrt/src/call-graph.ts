import { TensorportError } from '@tensorport/core';

const STRING = String.raw`"[^"\\\n]*(?:\\.[^"\\\n]*)*"`;
const SYMBOL = String.raw`@(?:[\w$.-]+|${STRING})`;

/** Strings, comments and the targets of custom calls are matched only to be passed over. */
const TOKEN = new RegExp(
  [
    String.raw`func\.func\s+(?:public\s+|(?<hidden>private|nested)\s+)?(?<defined>${SYMBOL})`,
    String.raw`custom_call\s+${SYMBOL}`,
    `(?<used>${SYMBOL})`,
    String.raw`(?<terminator>\breturn\b|"\w+\.return")`,
    STRING,
    '//.*',
  ].join('|'),
  'g',
);

interface FunctionFacts {
  readonly callees: Set<string>;
  hasBody: boolean;
}

/**
 * Throws if `main` reaches a function that has no body or that calls itself, on which XLA ends the
 * process. Every other mistake in the text is left for the compiler to report.
 */
export function checkCallGraph(text: string): void {
  const functions = listFunctions(text);
  const checked = new Set<string>();
  const callers = new Set<string>();
  const visit = (name: string): void => {
    const facts = functions.get(name);
    if (!facts || checked.has(name)) return;
    if (!facts.hasBody) throw refusal(`${name} has no body that returns.`, 'Define it.');
    if (callers.has(name)) {
      const chain = [...callers, name].join(' -> ');
      throw refusal(`XLA has no recursion, but ${chain} is a cycle.`, 'Use stablehlo.while.');
    }
    callers.add(name);
    facts.callees.forEach(visit);
    callers.delete(name);
    checked.add(name);
  };
  visit('@main');
}

function listFunctions(text: string): Map<string, FunctionFacts> {
  const functions = new Map<string, FunctionFacts>();
  let current: FunctionFacts | undefined;
  for (const { groups: { defined, hidden, used, terminator } = {} } of text.matchAll(TOKEN)) {
    if (defined) {
      // The compiler itself refuses a public function that has no body.
      current = { callees: new Set(), hasBody: !hidden };
      functions.set(unquoted(defined), current);
    } else if (used) {
      current?.callees.add(unquoted(used));
    } else if (terminator && current) {
      current.hasBody = true;
    }
  }
  return functions;
}

function unquoted(symbol: string): string {
  return symbol.replaceAll('"', '');
}

function refusal(reason: string, fix: string): TensorportError {
  return new TensorportError('COMPILE_FAILED', `the program does not compile: ${reason}`, { fix });
}
