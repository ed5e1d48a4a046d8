import type { HostTensor } from '@tensorport/core';
import { inSlices, type Steps } from '@tensorport/core/backend';
import { badFile, tooMuch } from '../errors.js';
import type { HostText } from '../values.js';

/** Strings live on V8's heap, and the process ends when that is full. */
const MAX_TEXTS = 2 ** 22;
const MAX_CHARACTERS = 2 ** 28;
const TEXTS_PER_STEP = 512;
/** V8 hashes a longer string by its length alone, so a Map would compare it with all of that length. */
const LONGEST_HASHED = 16_383;

type Key = string | bigint;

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
  readonly #codes = new Map<Key, number>();
  #characters = 0;

  /** `base` must gain no more strings. */
  constructor(base?: Texts) {
    this.#base = base;
    this.#first = base ? base.#first + base.#texts.length : 0;
    if (!base) this.codeOf('');
  }

  *encode({ shape, data: texts }: Omit<HostText, 'dtype'>): Steps<HostTensor<typeof TEXT_CODE>> {
    const data = new Int32Array(texts.length);
    for (let at = 0; at < texts.length; at++) {
      const text = texts[at] as string;
      if (at % TEXTS_PER_STEP === 0 || text.length > LONGEST_HASHED) yield;
      data[at] = this.codeOf(text);
    }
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

  codeOf(text: string): number {
    const key = text.length > LONGEST_HASHED ? digestOf(text) : text;
    return this.#find(key) ?? this.#add(key, text);
  }

  textOf(code: number): string {
    const text = code < this.#first ? this.#base?.textOf(code) : this.#texts[code - this.#first];
    if (text === undefined) throw badFile('it has a number where it needs a string');
    return text;
  }

  #find(key: Key): number | undefined {
    const known = this.#base ? this.#base.#find(key) : undefined;
    return known ?? this.#codes.get(key);
  }

  #add(key: Key, text: string): number {
    checkTextCount(this.#texts.length + 1);
    this.#characters += text.length;
    checkCharacterCount(this.#characters);
    const code = this.#first + this.#texts.push(text) - 1;
    this.#codes.set(key, code);
    return code;
  }
}

function digestOf(text: string): bigint {
  // Loading it takes milliseconds, which most models are spared.
  const { createHash } = process.getBuiltinModule('node:crypto');
  return BigInt(`0x${createHash('sha256').update(text, 'utf16le').digest('hex')}`);
}

export function checkTextCount(count: number, things = 'strings'): void {
  if (count > MAX_TEXTS) throw tooMuch(`it has more than ${MAX_TEXTS} ${things}`);
}

export function checkCharacterCount(count: number): void {
  if (count > MAX_CHARACTERS) throw tooMuch(`its strings have over ${MAX_CHARACTERS} characters`);
}
