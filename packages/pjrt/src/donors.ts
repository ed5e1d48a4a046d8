// XLA reuses only the parameters that a program marks as donors. It has no option for that, so
// `donatable` is written into the text.

import { tokensOf } from './mlir-text.js';

const MAIN = /func\.func\s+(?:public\s+)?@"?main"?\s*\(/;
const TOKEN = /->|\bloc\(|[()<>[\]{},]/;
const DONOR = 'jax.buffer_donor = true';

/** One of `@main`'s parameters, as positions in the text. */
interface Parameter {
  readonly start: number;
  /** Just inside the brace that opens its attributes, if it has any. */
  attributes?: number;
  /** Before its location, or else where it ends. */
  end?: number;
}

/** The text with these parameters of `@main` marked. It leaves text that it cannot read as it is. */
export function markDonors(text: string, positions: readonly number[]): string {
  const parameters = parametersOf(text);
  const wanted = new Set(positions);
  const pieces: string[] = [];
  let done = 0;
  for (const [position, { start, attributes, end }] of parameters.entries()) {
    const spelling = text.slice(start, end);
    if (!wanted.has(position) || end === undefined || !spelling.includes('%')) continue;
    if (/tf\.aliasing_output|jax\.buffer_donor/.test(spelling)) continue;
    const hasOthers = attributes !== undefined && !/^\s*\}/.test(text.slice(attributes, end));
    pieces.push(text.slice(done, attributes ?? end));
    pieces.push(attributes === undefined ? ` {${DONOR}} ` : DONOR + (hasOthers ? ', ' : ''));
    done = attributes ?? end;
  }
  return pieces.join('') + text.slice(done);
}

function parametersOf(text: string): Parameter[] {
  const main = MAIN.exec(text);
  if (!main) return [];
  let current: Parameter = { start: main.index + main[0].length };
  const parameters = [current];
  let depth = 0;
  for (const { text: token, start, end } of tokensOf(text, TOKEN, current.start)) {
    if (depth === 0 && token === '{') current.attributes = end;
    if (depth === 0 && [',', ')', 'loc('].includes(token)) current.end ??= start;
    if (depth === 0 && token === ',') {
      current = { start: end };
      parameters.push(current);
    }
    if (['(', '<', '[', '{', 'loc('].includes(token)) depth++;
    if ([')', '>', ']', '}'].includes(token)) depth--;
    if (depth < 0) break;
  }
  return parameters;
}
