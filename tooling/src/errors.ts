/** A failure that the reader can fix. The command prints its message and no stack trace. */
export class ToolingError extends Error {
  override readonly name = 'ToolingError';
}
