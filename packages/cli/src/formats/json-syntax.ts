// JSON.parse rounds integers beyond 2^53, keeps the last of two equal keys, and refuses the NaN and
// Infinity that Python writes. Each of these matters to a tensor.

import type { TensorportError } from '@tensorport/core';
import { quote } from '@tensorport/core/backend';
import { refusal, type Source } from './source.js';

/** An integer that a double cannot hold is a bigint. */
export type Json = null | boolean | number | bigint | string | Json[] | Map<string, Json>;

// Together, these keep what is parsed within the heap and the stack.
const MAX_BYTES = 64 << 20;
const MAX_CONTAINERS = 4_000_000;
const MAX_DEPTH = 70;
const USE_BINARY = { code: 'LIMIT_EXCEEDED', fix: 'Use .npy or safetensors.' } as const;

const SPACE = /[ \t\r\n]*/y;
const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|NaN|-?Infinity/y;
const STRING = /"(?:[ !#-[\]-\uffff]|\\["\\/bfnrt]|\\u[\da-fA-F]{4}){0,65536}"/y;
const KEYWORD = /true|false|null/y;

export function parseJson(source: Source): Json {
  if (source.bytes.length > MAX_BYTES) {
    throw refusal(
      source,
      `has ${source.bytes.length} bytes, but JSON may have ${MAX_BYTES}`,
      USE_BINARY,
    );
  }
  return new Parser(source, decode(source)).document();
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

/** Windows PowerShell writes UTF-16. A decoder drops the byte-order mark. */
function decode(source: Source): string {
  const mark = source.bytes.toString('hex', 0, 2);
  const isWide = mark === 'fffe' || mark === 'feff';
  try {
    const bytes = mark === 'feff' ? Buffer.from(source.bytes).swap16() : source.bytes;
    return new TextDecoder(isWide ? 'utf-16le' : 'utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw refusal(source, 'is not .npy, safetensors, or JSON in UTF-8 or UTF-16');
  }
}

class Parser {
  #at = 0;
  #containers = 0;

  constructor(
    readonly source: Source,
    readonly text: string,
  ) {}

  document(): Json {
    const value = this.#value(0);
    this.#match(SPACE);
    if (this.#at < this.text.length) throw this.#expected('the end');
    return value;
  }

  #value(depth: number): Json {
    if (this.#take('[')) return this.#list(depth);
    if (this.#take('{')) return this.#object(depth);
    const number = this.#match(NUMBER);
    if (number) return numberOf(number);
    const other = this.#match(STRING) ?? this.#match(KEYWORD);
    if (!other) throw this.#expected('a value');
    return JSON.parse(other);
  }

  #list(depth: number): Json[] {
    const items: Json[] = [];
    this.#members(']', depth, () => items.push(this.#value(depth + 1)));
    return items;
  }

  #object(depth: number): Map<string, Json> {
    const members = new Map<string, Json>();
    this.#members('}', depth, () => {
      this.#match(SPACE);
      const token = this.#match(STRING);
      if (!token) throw this.#expected('a name in double quotes');
      const key: string = JSON.parse(token);
      if (members.has(key)) throw refusal(this.source, `has the name ${quote(key)} twice`);
      if (!this.#take(':')) throw this.#expected('":"');
      members.set(key, this.#value(depth + 1));
    });
    return members;
  }

  #members(close: string, depth: number, readOne: () => void): void {
    if (depth >= MAX_DEPTH)
      throw refusal(this.source, `nests more than ${MAX_DEPTH} deep`, { code: 'LIMIT_EXCEEDED' });
    if (++this.#containers > MAX_CONTAINERS) {
      throw refusal(this.source, `has more than ${MAX_CONTAINERS} arrays and objects`, USE_BINARY);
    }
    if (this.#take(close)) return;
    do readOne();
    while (this.#take(','));
    if (!this.#take(close)) throw this.#expected(`"," or "${close}"`);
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

  #expected(what: string): TensorportError {
    const before = this.text.slice(0, this.#at);
    const line = before.length - before.replaceAll('\n', '').length + 1;
    const column = this.#at - before.lastIndexOf('\n');
    const next = this.text.slice(this.#at, this.#at + 20);
    const found = next ? quote(next) : 'the end';
    return refusal(
      this.source,
      `is not valid JSON: at line ${line}, column ${column}, expected ${what} but found ${found}`,
    );
  }
}
