// How tokens spell bytes and spaces.

function isPrintable(byte: number): boolean {
  return (byte > 0x20 && byte < 0x7f) || (byte > 0xa0 && byte !== 0xad);
}

/** GPT-2's alphabet. A byte's letter is the byte itself if that is printable, or else the next from U+0100. */
const LETTERS = new Uint16Array(256);
/** By a character's code. -1 for one outside the alphabet. */
export const BYTES_OF_LETTERS: Int16Array = new Int16Array(0x800).fill(-1);

for (let byte = 0, spare = 0x100; byte < 256; byte++) {
  const letter = isPrintable(byte) ? byte : spare++;
  LETTERS[byte] = letter;
  BYTES_OF_LETTERS[letter] = byte;
}

/** Writes the UTF-8 of the letters of `length` bytes, which takes up to twice as many, and gives its length. */
export function spellBytes(source: Uint8Array, length: number, target: Uint8Array): number {
  let end = 0;
  for (let at = 0; at < length; at++) {
    const letter = LETTERS[source[at] as number] as number;
    if (letter >= 0x80) target[end++] = 0xc0 | (letter >> 6);
    target[end++] = letter < 0x80 ? letter : 0x80 | (letter & 0x3f);
  }
  return end;
}

/** The spelling of the token that stands for one byte in SentencePiece's vocabularies. */
export function byteTokenOf(byte: number): string {
  return `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`;
}

/** What SentencePiece writes for a space. */
export const SPACE_MARK = '\u2581';

/** Whether the UTF-8 of that mark starts here. */
export function isMark(bytes: Uint8Array, at: number): boolean {
  return bytes[at] === 0xe2 && bytes[at + 1] === 0x96 && bytes[at + 2] === 0x81;
}
