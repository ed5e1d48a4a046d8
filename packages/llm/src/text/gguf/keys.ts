// Checks and decodes the keys that start with `tokenizer.ggml.`.

import { TensorportError } from '@tensorport/core';
import { type StringList, sharedWords } from '../encoding/strings.js';
import type { StoredList, StoredTokenizer } from './read.js';

const LENGTH_BYTES = 8;

export class Keys {
  readonly #stored: StoredTokenizer;

  constructor(stored: StoredTokenizer) {
    this.#stored = stored;
  }

  text(name: string): string | undefined {
    const value = this.#stored.values[`tokenizer.ggml.${name}`];
    if (value === undefined || typeof value === 'string') return value;
    throw this.damaged(name, 'must be a string');
  }

  flag(name: string): boolean | undefined {
    const value = this.#stored.values[`tokenizer.ggml.${name}`];
    if (value === undefined || typeof value === 'boolean') return value;
    throw this.damaged(name, 'must be a boolean');
  }

  /** Converters write a number past the vocabulary, such as -1, for a token that a model lacks. */
  token(role: string, count: number, otherwise?: number): number | undefined {
    const name = `${role}_token_id`;
    const value = this.#stored.values[`tokenizer.ggml.${name}`] ?? -1;
    const token = typeof value === 'bigint' ? Number(value) : value;
    if (typeof token !== 'number' || !Number.isInteger(token)) {
      throw this.damaged(name, 'must be a whole number');
    }
    return [token, otherwise ?? -1].find((each) => each >= 0 && each < count);
  }

  /** It takes out the lengths in place, so a list can be asked for once. */
  strings(name: string): StringList {
    const list = this.#list(name, ['STRING']);
    if (!list) throw this.damaged(name, 'is missing');
    const { bytes, length } = list;
    const view = new DataView(bytes.buffer);
    const ends = sharedWords(length);
    let [from, to] = [0, 0];
    for (let index = 0; index < length; index++) {
      const end = from + LENGTH_BYTES + view.getUint32(from, true);
      for (from += LENGTH_BYTES; from < end; from++) bytes[to++] = bytes[from] as number;
      ends[index] = to;
    }
    return { bytes: bytes.subarray(0, to), ends };
  }

  /** One for each of `count` tokens. */
  numbers(name: string, count: number): Int32Array | Float32Array | undefined {
    const list = this.#list(name, ['INT32', 'UINT32', 'FLOAT32']);
    if (!list) return undefined;
    if (list.length < count) {
      throw this.damaged(name, `has ${list.length} elements for ${count} tokens`);
    }
    const { buffer } = list.bytes;
    return list.type === 'FLOAT32'
      ? new Float32Array(buffer, 0, count)
      : new Int32Array(buffer, 0, count);
  }

  damaged(name: string, problem: string): TensorportError {
    const detail = `${this.#stored.path} is damaged: "tokenizer.ggml.${name}" ${problem}.`;
    return new TensorportError('BAD_FILE', detail);
  }

  #list(name: string, types: readonly string[]): StoredList | undefined {
    const list = this.#stored.lists[name];
    if (!list || types.includes(list.type)) return list;
    throw this.damaged(name, `must be a list of ${types.join(' or ')}, but is one of ${list.type}`);
  }
}
