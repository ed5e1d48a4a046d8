import type { HostTensor } from '@tensorport/core';
import { inSlices, type Steps } from '@tensorport/core/backend';
import { badFile, tooMuch } from '../errors.js';
import type { HostText } from '../values.js';

/** Strings live on V8's heap, and the process ends when that is full. */
const MAX_TEXTS = 2 ** 22;
const MAX_CHARACTERS = 2 ** 28;
const TEXTS_PER_STEP = 512;

/** The dtype that a string has in a graph. */
export const TEXT_CODE = 'int32';

/**
 * Numbers strings, so that programs move and compare them as integers. A model has one table for the
 * strings in its file, and each run one that goes on from there. The empty string is 0.
 */
export class Texts {
  readonly #base: Texts | undefined;
  readonly #first: number;
  readonly #texts: string[] = [];
  readonly #codes = new Map<string, number>();
  #characters = 0;

  /** `base` must gain no more strings. */
  constructor(base?: Texts) {
    this.#base = base;
    this.#first = base ? base.#first + base.#texts.length : 0;
    if (!base) this.#add('');
  }

  *encode({ shape, data: texts }: Omit<HostText, 'dtype'>): Steps<HostTensor<typeof TEXT_CODE>> {
    const data = new Int32Array(texts.length);
    yield* inSlices(texts.length, TEXTS_PER_STEP, (start, end) => {
      for (let at = start; at < end; at++) {
        const text = texts[at] as string;
        data[at] = this.#find(text) ?? this.#add(text);
      }
    });
    return { dtype: TEXT_CODE, shape, data };
  }

  *decode({ data: codes }: Pick<HostTensor, 'data'>): Steps<string[]> {
    checkTextCount(codes.length);
    const texts: string[] = [];
    yield* inSlices(codes.length, TEXTS_PER_STEP, (start, end) => {
      for (let at = start; at < end; at++) texts.push(this.textOf(codes[at] as number));
    });
    return texts;
  }

  textOf(code: number): string {
    const text = code < this.#first ? this.#base?.textOf(code) : this.#texts[code - this.#first];
    if (text === undefined) throw badFile('it has a number where it needs a string');
    return text;
  }

  #find(text: string): number | undefined {
    const known = this.#base ? this.#base.#find(text) : undefined;
    return known ?? this.#codes.get(text);
  }

  #add(text: string): number {
    checkTextCount(this.#texts.length + 1);
    this.#characters += text.length;
    checkCharacterCount(this.#characters);
    const code = this.#first + this.#texts.push(text) - 1;
    this.#codes.set(text, code);
    return code;
  }
}

export function checkTextCount(count: number): void {
  if (count > MAX_TEXTS) throw tooMuch(`it has more than ${MAX_TEXTS} strings`);
}

export function checkCharacterCount(count: number): void {
  if (count > MAX_CHARACTERS) throw tooMuch(`its strings have over ${MAX_CHARACTERS} characters`);
}
