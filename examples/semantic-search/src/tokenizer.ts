import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import { InputError } from '@tensorport/command-line';
import { readText } from './text-file.js';

/** The most tokens that the model has positions for. */
export const MAX_TOKENS = 512;
/** Far more text than those tokens cover, so that a line of many megabytes costs no more. */
const MAX_CHARACTERS = 100 * MAX_TOKENS;

/** A text as the model reads it. */
export interface Tokens {
  readonly ids: readonly number[];
  /** Whether the text was too long, and lost its end. */
  readonly isCut: boolean;
}

/** Opens a tokenizer.json, with the tokenizer_config.json beside it if there is one. */
export async function loadTokenizer(path: string): Promise<(text: string) => Tokens> {
  const configPath = join(dirname(path), 'tokenizer_config.json');
  const config = existsSync(configPath) ? await parseFile(configPath, (json) => json) : {};
  const tokenizer = await parseFile(path, (json) => new Tokenizer(json, config));

  return (text) => {
    const { ids } = tokenizer.encode(text.slice(0, MAX_CHARACTERS));
    const isCut = ids.length > MAX_TOKENS || text.length > MAX_CHARACTERS;
    // The model expects the closing token, so the cut comes before it.
    return { ids: [...ids.slice(0, -1).slice(0, MAX_TOKENS - 1), ...ids.slice(-1)], isCut };
  };
}

async function parseFile<T>(path: string, interpret: (json: object) => T): Promise<T> {
  const text = await readText(path);
  try {
    return interpret(JSON.parse(text));
  } catch (cause) {
    const reason = (cause as Error).message.replace(/\s+/g, ' ');
    throw new InputError(`${path} does not describe a tokenizer (${reason}). Download it again.`);
  }
}
