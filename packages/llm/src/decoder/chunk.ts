import { invalidArgument } from '@tensorport/core/backend';
import type { Chunk } from './decoder.js';

/** Throws unless a model has the chunk's tokens, and its sequence stays within `mostLength` with them. */
export function checkChunk(
  { sequence, tokens, wanted }: Chunk,
  mostLength: number,
  vocabularySize: number,
): void {
  const [least, most] = [Math.max(wanted, 1), mostLength - sequence.length];
  if (tokens.length < least || tokens.length > most) {
    throw invalidArgument("a chunk's length", `from ${least} to ${most}`, tokens.length);
  }
  for (const token of tokens) {
    if (Number.isInteger(token) && token >= 0 && token < vocabularySize) continue;
    throw invalidArgument('a token', `an integer from 0 to ${vocabularySize - 1}`, token);
  }
}
