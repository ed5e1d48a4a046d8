/** Something that the user gave or has to install cannot be used. The message says what to do. */
export class InputError extends Error {
  override readonly name = 'InputError';
}
