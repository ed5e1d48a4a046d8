import { stripVTControlCharacters } from 'node:util';
import { InputError } from '@tensorport/command-line';
import { readText } from './text-file.js';

/** A line that has something on it. */
export interface Line {
  /** As an editor counts: from 1, blank lines included. */
  readonly number: number;
  readonly text: string;
}

/** The lines of a text file that are not blank, tidied so that they are safe to print. */
export async function readLines(path: string): Promise<Line[]> {
  const lines = (await readText(path))
    .split(/\r*\n|[\r\u0085\u2028\u2029]/)
    .map((text, index) => ({ number: index + 1, text: tidy(text) }))
    .filter((line) => /\P{Cf}/u.test(line.text));
  if (lines.length === 0) {
    throw new InputError(`${path} has no text. Give a file with one passage on each line.`);
  }
  return lines;
}

function tidy(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
}
