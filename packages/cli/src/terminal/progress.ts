import type { WriteStream } from 'node:tty';
import { printable } from './text.js';

const ERASE_LINE = '\r\x1b[K';

/** One line that says what is being done and for how long. Only a terminal gets it. */
export class Progress {
  readonly #stream: WriteStream;
  #timer: NodeJS.Timeout | undefined;

  constructor(stream: WriteStream) {
    this.#stream = stream;
  }

  show(activity: string): void {
    if (!this.#stream.isTTY || process.env.TERM === 'dumb') return;
    let seconds = 0;
    clearInterval(this.#timer);
    this.#draw(activity);
    this.#timer = setInterval(() => this.#draw(`${activity} (${++seconds} s)`), 1000).unref();
  }

  clear(): void {
    if (!this.#timer) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.#stream.write(ERASE_LINE);
  }

  /** A line that wraps cannot be erased. */
  #draw(line: string): void {
    this.#stream.write(ERASE_LINE + printable(line).slice(0, (this.#stream.columns || 80) - 1));
  }
}
