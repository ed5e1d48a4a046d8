import { expect, test, vi } from 'vitest';
import { readLines } from '../src/lines.js';
import { write } from './sandbox.js';

const text = 'Café au lait\n\nÜber 5 €\n';
const marked = `\uFEFF${text}`;
const utf32 = Buffer.from(Uint32Array.from(marked, (letter) => letter.codePointAt(0)).buffer);
const lines = [
  { number: 1, text: 'Café au lait' },
  { number: 3, text: 'Über 5 €' },
];

test.for([
  ['UTF-8', text],
  ['a byte-order mark', marked],
  ['CRLF', text.replaceAll('\n', '\r\n')],
  ['CR', text.replaceAll('\n', '\r')],
  ['no last newline', text.trim()],
  ['odd spaces', '\tCafé\u00a0au  lait \n\u200b\nÜber 5 €\n \n\x1a'],
  ['terminal colours', text.replace('Café', '\x1b[31mCafé\x1b[0m')],
  ['UTF-16LE', Buffer.from(marked, 'utf16le')],
  ['UTF-16BE', Buffer.from(marked, 'utf16le').swap16()],
  ['UTF-32', utf32],
])('a file with %s gives the same lines', async ([, contents]) => {
  expect(await readLines(write('lines.txt', contents))).toEqual(lines);
});

test('a Latin-1 file does too, with a note about the guess', async () => {
  const note = vi.spyOn(console, 'error');
  const path = write('latin.txt', Buffer.from(text.replace('€', '\x80'), 'latin1'));
  expect(await readLines(path)).toEqual(lines);
  expect(note).toHaveBeenCalledWith(expect.stringContaining('Latin-1'));
});

test('UTF-16 without a mark is refused, not misread', async () => {
  const path = write('wide.txt', Buffer.from(text, 'utf16le'));
  await expect(readLines(path)).rejects.toThrow(/UTF-16.*Save it as plain UTF-8/);
});
