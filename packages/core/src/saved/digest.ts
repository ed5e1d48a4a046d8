import { inSlices, SLICE_BYTES, type Steps } from '../async/steps.js';
import { crypto } from './crypto.js';

/** The SHA-256 of the parts, one after the other. Text counts as its UTF-8. */
export function* digest(parts: readonly (Uint8Array | string)[]): Steps<Buffer> {
  const hash = crypto().createHash('sha256');
  for (const part of parts) {
    yield* inSlices(part.length, SLICE_BYTES / 4, (start, end) => {
      if (typeof part !== 'string') hash.update(part.subarray(start, end));
      else hash.update(part.slice(characterStart(part, start), characterStart(part, end)));
    });
  }
  return hash.digest();
}

/** Moves a cut out of a surrogate pair, whose halves would both be encoded as U+FFFD. */
function characterStart(text: string, index: number): number {
  return (text.codePointAt(index - 1) ?? 0) > 0xffff ? index - 1 : index;
}
