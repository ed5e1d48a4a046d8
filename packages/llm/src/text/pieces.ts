import type { Vocabulary } from './tokenizer.js';

const SPACE = 0x20;

/** Turns tokens into texts one at a time, and holds back the bytes of a character until it is whole. */
export class PieceDecoder {
  readonly #vocabulary: Vocabulary;
  readonly #decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  #dropsSpace: boolean;

  /** With `startsText`, the space that encoding puts before a text is dropped. */
  constructor(vocabulary: Vocabulary, options: { startsText: boolean }) {
    this.#vocabulary = vocabulary;
    this.#dropsSpace = options.startsText && vocabulary.addsSpace;
  }

  /** The text that `token` completes. A special token has none, and nor has a number past the vocabulary. */
  next(token: number): string {
    const { bytes, ends } = this.#vocabulary;
    let start = ends[token - 1] ?? 0;
    const end = ends[token] ?? start;
    if (start === end) return '';
    if (this.#dropsSpace && bytes[start] === SPACE) start++;
    this.#dropsSpace = false;
    return this.#decoder.decode(bytes.subarray(start, end), { stream: true });
  }

  /** U+FFFD if the last character was cut short, and otherwise nothing. */
  end(): string {
    return this.#decoder.decode();
  }
}
