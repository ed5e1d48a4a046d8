// Scans MLIR text in one pass. A pattern for a whole string would start again at each escaped quote
// of one that is never closed, and would overflow its stack on the escapes of a large one.

/** What matched, and where. If it ends by opening a string, `text` has all of that string. */
export interface Token {
  readonly text: string;
  readonly start: number;
  readonly end: number;
  readonly groups: Readonly<Record<string, string | undefined>>;
}

/** Each match of `pattern` from `start` on that is outside the strings and the comments. */
export function* tokensOf(text: string, pattern: RegExp, start = 0): Generator<Token> {
  const search = new RegExp(`${pattern.source}|(?<skipped>"|//.*)`, 'g');
  search.lastIndex = start;
  for (let match = search.exec(text); match; match = search.exec(text)) {
    const { 0: head, index, groups = {} } = match;
    const opensString = head.endsWith('"') && !head.startsWith('//');
    const end = opensString ? endOfString(text, search.lastIndex) : search.lastIndex;
    search.lastIndex = end;
    if (!groups.skipped) yield { text: text.slice(index, end), start: index, end, groups };
  }
}

/** Just past the closing quote, or else at the end of the line. */
function endOfString(text: string, start: number): number {
  const search = /\\.|["\n]/g;
  search.lastIndex = start;
  let match = search.exec(text);
  while (match?.[0].length === 2) match = search.exec(text);
  return match ? search.lastIndex : text.length;
}

/** New text for a range of the old. */
export interface Edit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** One of the parts that commas separate, as positions in the text. */
export interface Item {
  readonly start: number;
  /** Just inside the brace that opens its attributes, if it has any. */
  attributes?: number;
  /** Before its location, or else at the comma or the bracket that follows it. */
  end?: number;
}

const PUNCTUATION = /->|\bloc\(|[()<>[\]{},:]/;

/** The punctuation from `start` on that no bracket holds, up to a bracket that closes an earlier one. */
export function* outerPunctuation(text: string, start: number): Generator<Token> {
  let depth = 0;
  for (const token of tokensOf(text, PUNCTUATION, start)) {
    if (depth === 0) yield token;
    if (['(', '<', '[', '{', 'loc('].includes(token.text)) depth++;
    if ([')', '>', ']', '}'].includes(token.text) && --depth < 0) return;
  }
}

/** The items of the list whose bracket ends at `start`. An empty list has one that is blank. */
export function itemsOf(text: string, start: number): Item[] {
  let current: Item = { start };
  const items = [current];
  for (const token of outerPunctuation(text, start)) {
    if (token.text === '{') current.attributes = token.end;
    if ([',', ')', ']', 'loc('].includes(token.text)) current.end ??= token.start;
    if (token.text !== ',') continue;
    current = { start: token.end };
    items.push(current);
  }
  return items;
}

/** Adds `entry` to the dictionary whose brace ends at `attributes`, or else puts a new one at `end`. */
export function addAttribute(
  text: string,
  entry: string,
  attributes: number | undefined,
  end: number,
): Edit {
  if (attributes === undefined) return { start: end, end, text: ` {${entry}} ` };
  const isEmpty = /^\s*\}/.test(text.slice(attributes, end));
  return { start: attributes, end: attributes, text: isEmpty ? entry : `${entry}, ` };
}
