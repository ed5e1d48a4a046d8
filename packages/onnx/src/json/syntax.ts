// JSON.parse rounds integers beyond 2^53, keeps the last of two equal keys, and refuses the NaN and
// Infinity that Python writes. Each of these matters to a tensor.

import { quote, type Steps } from '@tensorport/core/backend';

/**
 * An integer that a double cannot hold is a bigint.
 * @public
 */
export type Json = null | boolean | number | bigint | string | Json[] | Map<string, Json>;

/**
 * Makes the error for a `problem` such as `is not valid JSON`. With a `limit`, the text may be valid but is too much.
 * @public
 */
export type RefuseJson = (problem: string, limit?: 'depth' | 'size') => Error;

// Together, these keep what is parsed within the heap and the stack.
const MAX_CONTAINERS = 4_000_000;
const MAX_DEPTH = 70;

const STEP_CHARACTERS = 4096;

const SPACE = /[ \t\r\n]*/y;
const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|NaN|-?Infinity/y;
const STRING = /"(?:[ !#-[\]-\uffff]|\\["\\/bfnrt]|\\u[\da-fA-F]{4}){0,65536}"/y;
const KEYWORD = /true|false|null/y;

/**
 * Parses JSON that holds tensors, and keeps every digit of its integers. Arrays and objects count among `mostValues`.
 * @public
 */
export function parseJsonText(
  text: string,
  refuse: RefuseJson,
  mostValues: number = Infinity,
): Steps<Json> {
  return new Parser(text, refuse, mostValues).document();
}

/** The number that all of `text` spells, if it spells one. */
export function parseNumber(text: string): number | bigint | undefined {
  NUMBER.lastIndex = 0;
  return NUMBER.exec(text)?.[0] === text ? numberOf(text) : undefined;
}

function numberOf(text: string): number | bigint {
  const value = Number(text);
  return Number.isSafeInteger(value) || !/^-?\d{16,20}$/.test(text) ? value : BigInt(text);
}

class Parser {
  #at = 0;
  #containers = 0;
  #values = 0;
  #nextPause = STEP_CHARACTERS;

  constructor(
    readonly text: string,
    readonly refuse: RefuseJson,
    readonly mostValues: number,
  ) {}

  *document(): Steps<Json> {
    const value = this.#isAtContainer() ? yield* this.#container(0) : this.#scalar();
    this.#match(SPACE);
    if (this.#at < this.text.length) throw this.#expected('the end');
    return value;
  }

  #isAtContainer(): boolean {
    this.#match(SPACE);
    return this.text[this.#at] === '[' || this.text[this.#at] === '{';
  }

  #scalar(): Json {
    const number = this.#match(NUMBER);
    if (number) return numberOf(number);
    const other = this.#match(STRING) ?? this.#match(KEYWORD);
    if (!other) throw this.#expected('a value');
    return JSON.parse(other);
  }

  *#container(depth: number): Steps<Json> {
    if (depth >= MAX_DEPTH) throw this.refuse(`nests more than ${MAX_DEPTH} deep`, 'depth');
    if (++this.#containers > MAX_CONTAINERS) {
      throw this.refuse(`has more than ${MAX_CONTAINERS} arrays and objects`, 'size');
    }
    const isList = this.text[this.#at++] === '[';
    const members: Json[] | Map<string, Json> = isList ? [] : new Map();
    const close = isList ? ']' : '}';
    if (this.#take(close)) return members;
    do {
      if (++this.#values > this.mostValues)
        throw this.refuse(`has more than ${this.mostValues} values`, 'size');
      if (this.#at >= this.#nextPause) {
        this.#nextPause = this.#at + STEP_CHARACTERS;
        yield;
      }
      const key = members instanceof Map ? this.#key(members) : '';
      const value = this.#isAtContainer() ? yield* this.#container(depth + 1) : this.#scalar();
      if (members instanceof Map) members.set(key, value);
      else members.push(value);
    } while (this.#take(','));
    if (!this.#take(close)) throw this.#expected(`"," or "${close}"`);
    return members;
  }

  #key(members: ReadonlyMap<string, Json>): string {
    this.#match(SPACE);
    const token = this.#match(STRING);
    if (!token) throw this.#expected('a name in double quotes');
    const key: string = JSON.parse(token);
    if (members.has(key)) throw this.refuse(`has the name ${quote(key)} twice`);
    if (!this.#take(':')) throw this.#expected('":"');
    return key;
  }

  /** Passes any white space, and then `character` if that is next. */
  #take(character: string): boolean {
    this.#match(SPACE);
    if (this.text[this.#at] !== character) return false;
    this.#at++;
    return true;
  }

  #match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    const token = pattern.exec(this.text)?.[0];
    this.#at += token?.length ?? 0;
    return token;
  }

  #expected(what: string): Error {
    const before = this.text.slice(0, this.#at);
    const line = before.length - before.replaceAll('\n', '').length + 1;
    const column = this.#at - before.lastIndexOf('\n');
    const next = this.text.slice(this.#at, this.#at + 20);
    const found = next ? quote(next) : 'the end';
    return this.refuse(
      `is not valid JSON: at line ${line}, column ${column}, expected ${what} but found ${found}`,
    );
  }
}
