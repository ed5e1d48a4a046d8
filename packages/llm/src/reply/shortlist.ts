// Narrows a row of logits to its likeliest tokens, in time that is linear in the vocabulary.

import { TensorportError } from '@tensorport/core';

/** The tokens that are still in the running, in the order of their numbers. */
export class Shortlist {
  readonly #tokens: Int32Array;
  readonly #logits: Float32Array;
  readonly #weights: Float64Array;
  /** Places in the other three, which a selection reorders. */
  readonly #places: Int32Array;
  #length = 0;

  constructor(vocabularySize: number) {
    this.#tokens = new Int32Array(vocabularySize);
    this.#logits = new Float32Array(vocabularySize);
    this.#weights = new Float64Array(vocabularySize);
    this.#places = new Int32Array(vocabularySize);
  }

  get tokens(): Int32Array {
    return this.#tokens.subarray(0, this.#length);
  }

  /** Starts from the `count` greatest logits, less any that are `-Infinity`. Of equal ones the first stay. */
  fill(logits: Float32Array, count: number): this {
    const [tokens, kept] = [this.#tokens, this.#logits];
    let [length, floor] = [0, Number.NEGATIVE_INFINITY];
    for (let token = 0; token < logits.length; token++) {
      const logit = logits[token] as number;
      if (logit <= floor) continue;
      if (!Number.isFinite(logit)) throw notFinite(logit);
      tokens[length] = token;
      kept[length++] = logit;
      if (length < 2 * count + 16) continue;
      floor = this.#keepCount(length, count);
      length = this.#length;
    }
    this.#keepCount(length, count);
    return this;
  }

  /** Keeps the fewest whose probabilities come to `share` of all. */
  keepShare(share: number): void {
    this.#keepWeight(share * this.weigh(1));
  }

  /** Keeps those that are at least `share` as likely as the likeliest. */
  keepNear(share: number): void {
    this.#keepFrom(this.greatest() + Math.log(share), Number.POSITIVE_INFINITY);
  }

  greatest(): number {
    let greatest = Number.NEGATIVE_INFINITY;
    for (let at = 0; at < this.#length; at++)
      greatest = Math.max(greatest, this.#logits[at] as number);
    return greatest;
  }

  /** The sum of their weights at a temperature, where the likeliest weighs 1. */
  weigh(temperature: number): number {
    const greatest = this.greatest();
    let total = 0;
    for (let at = 0; at < this.#length; at++) {
      const weight = Math.exp(((this.#logits[at] as number) - greatest) / temperature);
      this.#weights[at] = weight;
      total += weight;
    }
    return total;
  }

  /** The token that `fraction`, from 0 up to 1, falls on. */
  draw(temperature: number, fraction: number): number {
    let left = fraction * this.weigh(temperature);
    let at = 0;
    for (; at < this.#length - 1; at++) {
      left -= this.#weights[at] as number;
      if (left < 0) break;
    }
    return this.#tokens[at] as number;
  }

  #keepCount(length: number, count: number): number {
    this.#length = length;
    if (length <= count) return Number.NEGATIVE_INFINITY;
    this.#weights.fill(1, 0, length);
    return this.#keepWeight(count);
  }

  /** Keeps the likeliest until they weigh `wanted`, by quickselect, and gives the least logit among them. */
  #keepWeight(wanted: number): number {
    const [logits, weights, places] = [this.#logits, this.#weights, this.#places];
    let [count, left, pivot] = [this.#length, wanted, Number.NEGATIVE_INFINITY];
    for (let at = 0; at < count; at++) places[at] = at;
    while (count > 0) {
      pivot = logits[places[count >> 1] as number] as number;
      let [above, equal] = [0, 0];
      for (let at = 0; at < count; at++) {
        const place = places[at] as number;
        if ((logits[place] as number) > pivot) above += weights[place] as number;
        else if (logits[place] === pivot) equal += weights[place] as number;
      }
      const side = above >= left && above > 0 ? 1 : -1;
      if (side < 0 && above + equal >= left) {
        this.#keepFrom(pivot, left - above);
        return pivot;
      }
      if (side < 0) left -= above + equal;
      let next = 0;
      for (let at = 0; at < count; at++) {
        const place = places[at] as number;
        if (side * ((logits[place] as number) - pivot) > 0) places[next++] = place;
      }
      count = next;
    }
    // Rounding has left the sum of all those from the last pivot up a little short.
    this.#keepFrom(pivot, Number.POSITIVE_INFINITY);
    return pivot;
  }

  /** Keeps all above `floor`, and the first of those at it, and more of them until they weigh `tied`. */
  #keepFrom(floor: number, tied: number): void {
    let [length, left] = [0, Math.max(tied, Number.MIN_VALUE)];
    for (let at = 0; at < this.#length; at++) {
      const logit = this.#logits[at] as number;
      if (logit < floor || (logit === floor && left <= 0)) continue;
      if (logit === floor) left -= this.#weights[at] as number;
      this.#tokens[length] = this.#tokens[at] as number;
      this.#logits[length++] = logit;
    }
    this.#length = length;
  }
}

function notFinite(logit: number): TensorportError {
  return new TensorportError('BAD_FILE', `the model gave a logit of ${logit}.`, {
    fix: 'Its weights may be damaged. Download or convert it again.',
  });
}
