import { constants, isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { InputError } from '@tensorport/command-line';
import iconv from 'iconv-lite';

/** In hex. UTF-32's come first, since one of them starts as UTF-16's does. */
const BYTE_ORDER_MARKS = [
  ['fffe0000', 'utf-32le'],
  ['0000feff', 'utf-32be'],
  ['fffe', 'utf-16le'],
  ['feff', 'utf-16be'],
] as const;

const READ_FAILURES: Readonly<Record<string, string>> = {
  ENOENT: 'does not exist. Check the path, and put a query of several words in quotes.',
  EISDIR: 'is a folder. Give a text file.',
  EACCES: 'may not be read. Check its permissions.',
};

/** Reads text in UTF-8, in UTF-16 or UTF-32 with a byte-order mark, or in Latin-1. */
export async function readText(path: string): Promise<string> {
  const bytes = await readFile(path).catch(({ code = '', message }: NodeJS.ErrnoException) => {
    throw new InputError(`${path} ${READ_FAILURES[code] ?? `cannot be read (${message}).`}`);
  });
  if (bytes.length > constants.MAX_STRING_LENGTH) {
    throw new InputError(`${path} is too large, at ${bytes.length} bytes. Split it.`);
  }

  const encoding = detectEncoding(bytes);
  const text = iconv.decode(bytes, encoding);
  if (text.includes('\0') || text.startsWith('%PDF-')) {
    throw new InputError(
      `${path} is binary, or UTF-16 without a byte-order mark. Save it as plain UTF-8 text.`,
    );
  }
  if (encoding === 'windows-1252') {
    console.error(`note: ${path} is not UTF-8, so it is read as Latin-1 (Windows-1252).`);
  }
  return text;
}

function detectEncoding(bytes: Buffer): string {
  const start = bytes.toString('hex', 0, 4);
  const [, marked] = BYTE_ORDER_MARKS.find(([mark]) => start.startsWith(mark)) ?? [];
  return marked ?? (isUtf8(bytes) ? 'utf-8' : 'windows-1252');
}
