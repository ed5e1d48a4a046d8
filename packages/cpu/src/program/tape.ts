// A program as native/program/tape.h reads it, which spares the addon a parser.

import type { StepProgram, Steps } from '@tensorport/core/backend';
import { malformed, STEPS_PER_TURN } from './read.js';

const [NOTHING, BOOLEAN, NUMBER, TEXT, ARRAY, OBJECT] = [0, 1, 2, 3, 4, 5];
const ENTRY_BYTES = 16;
const MAX_DEPTH = 64;

/** JSON's values in order, each as its kind, its name in an object, and one number. */
export interface Tape {
  readonly entries: Uint8Array;
  /** The strings that entries refer to by position. Each ends with a zero. */
  readonly texts: string;
}

export function* writeTape({ sizeCount, parameters, steps, outputs }: StepProgram): Steps<Tape> {
  const writer = new TapeWriter();
  const root = writer.add(OBJECT, 0, 0);
  writer.write(sizeCount, writer.textOf('sizeCount'), 0);
  for (const [name, items] of Object.entries({ parameters, outputs, steps })) {
    const array = writer.add(ARRAY, writer.textOf(name), 0);
    for (let at = 0; at < items.length; at++) {
      writer.write(items[at], 0, 0);
      if ((at + 1) % STEPS_PER_TURN === 0) yield;
    }
    writer.close(array);
  }
  writer.close(root);
  return writer.finish();
}

class TapeWriter {
  readonly #texts = new Map<string, number>();
  #words = new Uint32Array(ENTRY_BYTES << 8);
  #numbers = new Float64Array(this.#words.buffer);
  #count = 0;

  /** It is one function, since V8 spends long on inlining several that call each other. */
  write(value: unknown, name: number, depth: number): void {
    if (typeof value === 'number') this.add(NUMBER, name, value);
    else if (typeof value === 'string') this.add(TEXT, name, this.textOf(value));
    else if (typeof value === 'boolean') this.add(BOOLEAN, name, Number(value));
    else if (typeof value !== 'object' || value === null) this.add(NOTHING, name, 0);
    else if (depth === MAX_DEPTH) throw malformed(`a step nests more than ${MAX_DEPTH} deep`);
    else if (Array.isArray(value)) {
      const array = this.add(ARRAY, name, 0);
      for (let at = 0; at < value.length; at++) this.write(value[at], 0, depth + 1);
      this.close(array);
    } else {
      const object = this.add(OBJECT, name, 0);
      for (const key in value) {
        const member = (value as Record<string, unknown>)[key];
        if (member !== undefined) this.write(member, this.textOf(key), depth + 1);
      }
      this.close(object);
    }
  }

  /** Returns the entry's position. */
  add(kind: number, name: number, value: number): number {
    const at = this.#count++;
    if (4 * at === this.#words.length) this.#grow();
    this.#words[4 * at] = kind;
    this.#words[4 * at + 1] = name;
    this.#numbers[2 * at + 1] = value;
    return at;
  }

  /** Notes that the entries since this one are inside it. */
  close(at: number): void {
    this.#numbers[2 * at + 1] = this.#count - at - 1;
  }

  textOf(text: string): number {
    let position = this.#texts.get(text);
    if (position === undefined) {
      position = this.#texts.size;
      this.#texts.set(text, position);
    }
    return position;
  }

  finish(): Tape {
    const texts = Array.from(this.#texts.keys(), (text) => text.replaceAll('\0', '\ufffd'));
    const entries = new Uint8Array(this.#words.buffer, 0, this.#count * ENTRY_BYTES);
    return { entries, texts: `${texts.join('\0')}\0` };
  }

  #grow(): void {
    const words = new Uint32Array(2 * this.#words.length);
    words.set(this.#words);
    this.#words = words;
    this.#numbers = new Float64Array(words.buffer);
  }
}
