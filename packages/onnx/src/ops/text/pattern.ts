import { importModule } from '@tensorport/core/backend';
import { badFile, quote, tooMuch } from '@tensorport/graph';
import type { RE2JS } from 're2js';

/** A pattern is compiled without a pause. */
const MAX_PATTERN_LENGTH = 65_536;

/**
 * Compiles RE2's patterns at their first use. Unlike JavaScript's own, they take time in proportion to
 * the text. With `longest`, a match is the longest at its place.
 */
export function patterns(
  sources: readonly string[],
  { longest = false } = {},
): () => Promise<RE2JS[]> {
  if (sources.reduce((sum, { length }) => sum + length + 1, 0) > MAX_PATTERN_LENGTH) {
    throw tooMuch(`its patterns can have ${MAX_PATTERN_LENGTH} characters`);
  }
  let compiled: RE2JS[] | undefined;
  return async () => {
    const { RE2JS } = await importModule('re2js', () => import('./re2.js'));
    compiled ??= sources.map((source) => {
      try {
        return RE2JS.compile(source, longest ? RE2JS.LONGEST_MATCH : 0);
      } catch (error) {
        throw badFile(`${quote(source)} is no pattern of RE2: ${quote((error as Error).message)}`);
      }
    });
    return compiled;
  };
}
