import { paced, type Steps } from '@tensorport/core/backend';
import type { MappedFile } from '../mapped-file.js';
import { badFile, DOWNLOAD_AGAIN, tooLarge } from './contents.js';

const MAX_HEADER_BYTES = 100_000_000;
/** A header does not state its length, so this is also the most that is read past its end. */
const WINDOW_BYTES = 256 << 10;
const STRINGS_PER_STEP = 8192;

/** A value of a fixed size. */
export interface Scalar<T> {
  readonly bytes: number;
  read(window: Buffer, offset: number): T;
}

export const UINT32: Scalar<number> = { bytes: 4, read: (window, at) => window.readUInt32LE(at) };

/** An unsigned 64-bit size. One too large to be exact is past every limit anyway. */
export const SIZE: Scalar<number> = {
  bytes: 8,
  read: (window, at) => window.readUInt32LE(at) + window.readUInt32LE(at + 4) * 2 ** 32,
};

/** Reads a GGUF header from its start, through a window that moves along the file. */
export class Cursor {
  readonly file: MappedFile;
  /** What is being read, for errors. */
  subject = 'the header';
  #window: Buffer = Buffer.alloc(0);
  #windowStart = 0;
  #position = 0;
  /** The bytes that paused steps are waiting for. */
  #wanted = 0;

  constructor(file: MappedFile) {
    this.file = file;
  }

  get position(): number {
    return this.#position;
  }

  /** Takes steps that read from this cursor, and moves the window whenever they reach its end. */
  async run<T>(steps: Steps<T>, signal: AbortSignal | undefined): Promise<T> {
    for (;;) {
      const step = await paced(this.#withinWindow(steps), signal);
      if (step.done) return step.value;
      await this.#moveWindow(signal);
    }
  }

  *scalar<T>({ bytes, read }: Scalar<T>): Steps<T> {
    if (this.#lacks(bytes)) yield;
    return read(this.#window, this.#advance(bytes));
  }

  *string(maxBytes = MAX_HEADER_BYTES): Steps<string> {
    const bytes = yield* this.count('bytes in a string', 1, maxBytes);
    if (this.#lacks(bytes)) yield;
    const start = this.#advance(bytes);
    return this.#window.toString('utf8', start, start + bytes);
  }

  /** Passes bytes that the file is known to have, without reading them. */
  skip(bytes: number): void {
    this.#position += bytes;
    if (this.#position > MAX_HEADER_BYTES) throw this.#tooLong();
  }

  /** Passes `count` strings, and reads only their lengths. */
  *skipStrings(count: number): Steps {
    for (let left = count; left > 0; ) {
      yield;
      left -= this.#skipInWindow(Math.min(left - 1, STRINGS_PER_STEP)) + 1;
      this.skip(yield* this.count('bytes in a string', 1, MAX_HEADER_BYTES));
    }
  }

  /** Reads how many `items` follow, and checks that so many of at least `itemBytes` can. */
  *count(items: string, itemBytes: number, limit: number, type = SIZE): Steps<number> {
    const count = yield* this.scalar(type);
    if (this.#position + count * itemBytes > this.file.byteLength) {
      throw this.#cutShort(`declares ${count} ${items}`);
    }
    if (count > limit) {
      throw tooLarge(
        this.file,
        `has ${count} ${items} in ${this.subject}, but the limit is ${limit}`,
      );
    }
    return count;
  }

  /** Passes up to `count` strings that lie wholly in the window, and says how many. */
  #skipInWindow(count: number): number {
    const { buffer, byteOffset, length } = this.#window;
    const view = new DataView(buffer, byteOffset, length);
    let at = this.#position - this.#windowStart;
    let passed = 0;
    for (; passed < count && at + SIZE.bytes <= length; passed++) {
      const end = at + SIZE.bytes + view.getUint32(at, true);
      if (end > length || view.getUint32(at + 4, true) !== 0) break;
      at = end;
    }
    this.#position = this.#windowStart + at;
    return passed;
  }

  *#withinWindow<T>(steps: Steps<T>): Steps<IteratorResult<void, T>> {
    for (;;) {
      const step = steps.next();
      if (step.done || this.#wanted > 0) return step;
      yield;
    }
  }

  /** Whether the caller must yield, for the window to move, before it reads `bytes`. */
  #lacks(bytes: number): boolean {
    const end = this.#position + bytes;
    if (end <= this.#windowStart + this.#window.length) return false;
    if (end > this.file.byteLength) throw this.#cutShort(`goes on to byte ${end}`);
    if (end > MAX_HEADER_BYTES) throw this.#tooLong();
    this.#wanted = bytes;
    return true;
  }

  async #moveWindow(signal: AbortSignal | undefined): Promise<void> {
    const available = Math.min(this.file.byteLength, MAX_HEADER_BYTES) - this.#position;
    const length = Math.min(Math.max(this.#wanted, WINDOW_BYTES), available);
    const bytes = await this.file.read(this.#position, length, signal);
    this.#window = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
    this.#windowStart = this.#position;
    this.#wanted = 0;
  }

  /** Moves past `bytes`, and gives their place in the window. */
  #advance(bytes: number): number {
    const offset = this.#position - this.#windowStart;
    this.#position += bytes;
    return offset;
  }

  #tooLong(): Error {
    return tooLarge(this.file, `has a header of more than ${MAX_HEADER_BYTES} bytes, the limit`);
  }

  #cutShort(claim: string): Error {
    const problem = `is cut short or damaged: ${this.subject} ${claim}, but the file has ${this.file.byteLength} bytes`;
    return badFile(this.file, problem, DOWNLOAD_AGAIN);
  }
}
