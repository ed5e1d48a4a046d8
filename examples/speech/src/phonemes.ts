import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { InputError } from '@tensorport/command-line';
import type { Voice } from './voice.js';

const [START, GAP, END] = ['^', '_', '$'];

/** The text as the model takes it. A phoneme that the voice lacks is left out. */
export async function phonemeIds(text: string, voice: Voice): Promise<number[]> {
  const clauses: string[] = [];
  // espeak-ng drops the punctuation, from which the model learns where to pause.
  for (const clause of text.trim().split(/(?<=[,.:;!?])\s+/)) {
    const sounds = await pronounce(clause, voice.espeak.voice);
    if (sounds) clauses.push(sounds + (clause.match(/[,.:;!?]$/)?.[0] ?? ''));
  }
  if (clauses.length === 0) throw new InputError('The text has no words to speak.');
  const known = [...clauses.join(' ').normalize('NFD')].filter((x) => x in voice.phoneme_id_map);
  const symbols = [...[START, ...known].flatMap((symbol) => [symbol, GAP]), END];
  return symbols.flatMap((symbol) => voice.phoneme_id_map[symbol] ?? []);
}

/** The words in the International Phonetic Alphabet. */
async function pronounce(words: string, language: string): Promise<string> {
  try {
    const options = ['-q', '--ipa', '-v', language, '--', words];
    const { stdout } = await promisify(execFile)('espeak-ng', options);
    return stdout.trim().replace(/\s+/g, ' ');
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    throw new InputError(`espeak-ng cannot run (${code}). Install it: apt install espeak-ng.`, {
      cause,
    });
  }
}
