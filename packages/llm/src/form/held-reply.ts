// One reply's form, as the event loop sees it. Its matcher is in a thread.

import type { Thread } from '../threads/thread.js';
import type { Form } from './form.js';
import type { Matchers, Source } from './matchers.js';
import type { CallReader } from './tools/call-reader.js';

/** The thread bounds its own work, so this is only for what that misses. */
const TIME_LIMIT = 30_000;

let opened = 0;

export class HeldReply implements Form {
  readonly #id = opened++;
  readonly #thread: Thread<Matchers>;
  readonly #source: Source;
  readonly #reader: CallReader | undefined;
  readonly #tokens: number[] = [];
  /** How many of those the matcher has. */
  #sent = 0;
  #isDisposed = false;

  private constructor(thread: Thread<Matchers>, source: Source, reader: CallReader | undefined) {
    this.#thread = thread;
    this.#source = source;
    this.#reader = reader;
  }

  static async open(
    thread: Thread<Matchers>,
    source: Source,
    reader: CallReader | undefined,
    signal: AbortSignal | undefined,
  ): Promise<Form> {
    const reply = new HeldReply(thread, source, reader);
    try {
      await reply.#open(signal);
      return reply;
    } catch (error) {
      reply[Symbol.dispose]();
      throw error;
    }
  }

  async allowed(): Promise<Uint32Array | undefined> {
    while (!this.#isDisposed) {
      const tokens = this.#tokens.slice(this.#sent);
      this.#sent = this.#tokens.length;
      const mask = await this.#thread.call('next', [this.#id, tokens], { timeLimit: TIME_LIMIT });
      if (mask) return mask;
      // The matcher went with a thread that another reply lost. A new one reads all the tokens.
      this.#sent = 0;
      if (!this.#isDisposed) await this.#open();
    }
    return undefined;
  }

  accept(token: number, text: string): string {
    this.#tokens.push(token);
    return this.#reader ? this.#reader.accept(token, text) : text;
  }

  finish(): ReturnType<Form['finish']> {
    return this.#reader?.finish() ?? { text: '', toolCalls: [] };
  }

  [Symbol.dispose](): void {
    this.#isDisposed = true;
    this.#thread.call('close', [this.#id]).catch(() => {});
  }

  #open(signal?: AbortSignal): Promise<void> {
    return this.#thread.call('open', [this.#id, this.#source], { signal, timeLimit: TIME_LIMIT });
  }
}
