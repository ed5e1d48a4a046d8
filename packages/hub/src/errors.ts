/** A file cannot be fetched. The message gives the cause and the fix, so print it and no stack. */
export class HubError extends Error {
  override readonly name = 'HubError';
}
