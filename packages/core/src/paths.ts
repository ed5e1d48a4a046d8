import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { invalidArgument } from './errors.js';

/** A scheme has two letters or more, unlike a Windows drive. */
const URL_START = /^[a-z][a-z\d+.-]+:\/\//i;

/**
 * The absolute form of a path or a `file:` URL, so that a later change of folder does not matter.
 * Symbolic links stay as they are.
 * @public
 */
export function pathOf(path: unknown, subject: string, expected = 'a path or a file: URL'): string {
  try {
    const isUrl = path instanceof URL || (typeof path === 'string' && URL_START.test(path));
    const text = isUrl ? fileURLToPath(path) : path;
    if (typeof text === 'string' && text !== '' && !text.includes('\0')) return resolve(text);
  } catch {
    // A URL of another scheme is reported like any other wrong value.
  }
  throw invalidArgument(subject, expected, path);
}
