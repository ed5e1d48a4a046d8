// The expressions by which models cut a text into words.

import type { WordStep } from './definition.js';

/** JavaScript's `\s` has U+FEFF and lacks U+0085, unlike that of the models' own tokenizers. */
export function isolating(pattern: string): WordStep {
  const strict = pattern
    .replaceAll('\\s', '\\p{White_Space}')
    .replaceAll('\\S', '\\P{White_Space}');
  return { kind: 'split', pattern: strict, behavior: 'Isolated' };
}

export function anyOf(...choices: string[]): string {
  return choices.join('|');
}

/** A run of spaces leaves its last to the word after it. */
export const SPACES: string = anyOf('\\s+(?!\\S)', '\\s+');
export const LINE_ENDS = '\\s*[\\r\\n]+';
export const ENDING = "'(?:[sStTmMdD]|[rRvV][eE]|[lL][lL])";
/** The space or the sign before a word. */
export const LEAD = '[^\\r\\n\\p{L}\\p{N}]?';
export const SIGNS = ' ?[^\\s\\p{L}\\p{N}]+';

export const GPT2_WORDS: string = anyOf(
  "'(?:[stmd]|[rv]e|ll)",
  ' ?\\p{L}+',
  ' ?\\p{N}+',
  SIGNS,
  SPACES,
);

/** GPT-4's expression, with the numbers that a model takes as one word. */
export function gpt4Words(number: string): string {
  return anyOf(ENDING, `${LEAD}\\p{L}+`, number, `${SIGNS}[\\r\\n]*`, LINE_ENDS, SPACES);
}
