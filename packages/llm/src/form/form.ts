// What holds a reply to a grammar, a schema or calls of tools.

import type { ToolCall } from '../api.js';

/** One reply's progress through its form. Its calls come in turn: `allowed`, then `accept`, and so on. */
export interface Form extends Disposable {
  /**
   * A bit for each token that may come next, with token `i` at bit `i % 32` of word `i >> 5`, or nothing if any may.
   * An end token is allowed only where the form is complete. The scheduler asks while the model steps.
   */
  allowed(): Promise<Uint32Array | undefined>;
  /** Takes the chosen token with its text, and gives what to show now. A tool call's text is not shown. */
  accept(token: number, text: string): string;
  /** Gives the text that it still held back, and the calls that are whole. */
  finish(): { readonly text: string; readonly toolCalls: readonly ToolCall[] };
}
