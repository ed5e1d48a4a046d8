// Bounds a template's work, in proportion to what it is given. A thread's own limit on memory is no
// safeguard, since one allocation far past it ends the whole process.

import { getHeapStatistics } from 'node:v8';
import { TensorportError } from '@tensorport/core';
import type { Value } from './jinja.js';

const BASE_LENGTH = 1 << 20;
const BASE_STEPS = 2_000_000;
const BASE_BYTES = 128 << 20;
const STEPS_BETWEEN_LOOKS = 4096;

export class Budget {
  readonly #maxLength: number;
  readonly #maxSteps: number;
  readonly #maxBytes: number;
  #steps = 0;
  #nextLook = STEPS_BETWEEN_LOOKS;
  #firstBytes: number | undefined;

  /** `inputLength` is that of the template's variables, as JSON. */
  constructor(inputLength: number) {
    this.#maxLength = BASE_LENGTH + 8 * inputLength;
    this.#maxSteps = BASE_STEPS + 64 * inputLength;
    this.#maxBytes = BASE_BYTES + 64 * inputLength;
  }

  spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps < this.#nextLook) return;
    this.#nextLook = this.#steps + STEPS_BETWEEN_LOOKS;
    if (this.#steps > this.#maxSteps) throw exceeded(`${this.#maxSteps} steps`);
    const bytes = getHeapStatistics().used_heap_size;
    this.#firstBytes ??= bytes;
    if (bytes - this.#firstBytes > this.#maxBytes)
      throw exceeded(`${this.#maxBytes} bytes of memory`);
  }

  /** Pays for a value that has been made. */
  accept({ value }: Value): void {
    const length = typeof value === 'string' || Array.isArray(value) ? value.length : 0;
    this.checkLength(length);
    this.spend(1 + length / (typeof value === 'string' ? 256 : 64));
  }

  /** For a string or a list that is about to be made. */
  checkLength(length: number): void {
    if (length > this.#maxLength) throw exceeded(`${this.#maxLength} characters in one text`);
  }

  /**
   * For a value that is about to be written out, with `padding` characters for each level of each part. A list
   * that holds another twice is small in memory, but not in writing.
   */
  checkWritten(root: Value, padding = 0): void {
    let length = 0;
    const visit = ({ value }: Value, depth: number): void => {
      this.spend(1 / 4);
      length += 1 + padding * depth + (typeof value === 'string' ? value.length : 0);
      this.checkLength(length);
      if (!Array.isArray(value) && !(value instanceof Map)) return;
      for (const [key, item] of value.entries()) {
        if (typeof key === 'string') length += key.length;
        visit(item, depth + 1);
      }
    };
    visit(root, 0);
  }
}

function exceeded(limit: string): TensorportError {
  return new TensorportError('LIMIT_EXCEEDED', `the chat template passes its limit of ${limit}.`);
}
