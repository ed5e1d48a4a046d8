import { TensorportError } from '@tensorport/core';

/** The tokens of one text, which may not come to more than a limit. */
export class TokenList {
  readonly tokens: number[] = [];
  readonly #limit: number;

  constructor(limit: number) {
    this.#limit = limit;
  }

  push(token: number): void {
    this.expect(1);
    this.tokens.push(token);
  }

  /** Throws if `count` more would be too many. */
  expect(count: number): void {
    if (this.tokens.length + count <= this.#limit) return;
    const detail = `the prompt has more than ${this.#limit} tokens, the limit.`;
    throw new TensorportError('LIMIT_EXCEEDED', detail, { fix: 'Shorten it.' });
  }
}
