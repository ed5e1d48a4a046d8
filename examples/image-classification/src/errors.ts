/** A file that the user named cannot be used. The message says why, and what to do. */
export class InputError extends Error {
  override readonly name = 'InputError';
}
