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
