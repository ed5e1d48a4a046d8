// Reads the vocabulary and the merges out of JSON as bytes. `JSON.parse` would make an object with a
// property for each token, which takes several times the time and the memory of everything else.

import { isUtf8 } from 'node:buffer';
import { damaged, parseJson } from '../../model-files.js';
import { checkTokenCount } from '../encoding/definition.js';
import { PAIR_SEPARATOR, type StringList, sharedBytes, sharedWords } from '../encoding/strings.js';

const [SPACE, QUOTE, COMMA, ZERO, COLON, BACKSLASH] = [0x20, 0x22, 0x2c, 0x30, 0x3a, 0x5c];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];
const MAX_DEPTH = 32;

export interface Scanned {
  /** The file, with `model.vocab` and `model.merges` emptied if they are given beside it. */
  readonly rest: unknown;
  readonly tokens: StringList | undefined;
  readonly merges: StringList | undefined;
}

export class Scanner {
  readonly #path: string;
  readonly #json: Buffer;
  /** The strings of the list that is being read. Pages that are not written take no memory. */
  readonly #strings: Buffer;
  #at = 0;
  #written = 0;

  constructor(path: string, json: Buffer) {
    if (!isUtf8(json)) throw damaged(path, 'it is not UTF-8');
    this.#path = path;
    this.#json = json;
    this.#strings = Buffer.allocUnsafeSlow(json.length);
  }

  /** Reads a tokenizer.json. */
  tokenizer(): Scanned {
    const json = this.#json;
    const lists: { tokens?: StringList; merges?: StringList } = {};
    const rest: Buffer[] = [];
    const keys: string[] = [];
    let [kept, key] = [0, ''];
    while (this.#at < json.length) {
      const [start, byte] = [this.#at, json[this.#at]];
      const member = keys.length === 2 && keys[1] === 'model' ? key : undefined;
      if (byte === QUOTE) key = this.#key(keys.length <= 2);
      else if (member === 'vocab' && byte === OPEN_OBJECT) lists.tokens = this.vocabulary();
      else if (member === 'merges' && byte === OPEN_LIST) lists.merges = this.#merges();
      else this.#step(keys, key);
      if (byte !== QUOTE && this.#at > start + 1) {
        rest.push(json.subarray(kept, start + 1));
        kept = this.#at - 1;
      }
    }
    const text = Buffer.concat([...rest, json.subarray(kept)]);
    return { rest: parseJson(this.#path, text), tokens: lists.tokens, merges: lists.merges };
  }

  /** Reads an object of spellings and their numbers, such as all of a vocab.json. */
  vocabulary(): StringList {
    const [ends, ids]: [number[], number[]] = [[], []];
    this.#items(OPEN_OBJECT, CLOSE_OBJECT, () => {
      this.#string();
      this.#expect(COLON);
      ends.push(this.#written);
      ids.push(this.#number());
    });
    const isInOrder = ids.every((id, index) => id === index);
    checkTokenCount(ids.length, this.#path);
    return isInOrder ? this.#share(ends) : this.#reorder(ends, ids);
  }

  /** Frees the file's bytes now. An idle thread may not collect its garbage for a long time. */
  [Symbol.dispose](): void {
    const { port1 } = new MessageChannel();
    const buffers = [this.#json, this.#strings].filter(({ length }) => length > Buffer.poolSize);
    port1.postMessage(
      null,
      buffers.map(({ buffer }) => buffer as ArrayBuffer),
    );
    port1.close();
  }

  #step(keys: string[], key: string): void {
    const byte = this.#json[this.#at++];
    if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) keys.pop();
    else if ((byte === OPEN_LIST || byte === OPEN_OBJECT) && keys.push(key) > MAX_DEPTH) {
      throw damaged(this.#path, `it nests more than ${MAX_DEPTH} deep`);
    }
  }

  #key(isWanted: boolean): string {
    this.#written = 0;
    this.#string();
    return isWanted ? this.#strings.toString('utf8', 0, this.#written) : '';
  }

  /** Each is `["left", "right"]`, or `"left right"`. */
  #merges(): StringList {
    const ends: number[] = [];
    this.#items(OPEN_LIST, CLOSE_LIST, () => {
      if (this.#takes(OPEN_LIST)) this.#pair();
      else this.#spacedPair();
      ends.push(this.#written);
    });
    return this.#share(ends);
  }

  #pair(): void {
    this.#string();
    this.#expect(COMMA);
    this.#strings[this.#written++] = PAIR_SEPARATOR;
    this.#string();
    this.#expect(CLOSE_LIST);
  }

  #spacedPair(): void {
    let at = this.#written + 1;
    this.#string();
    while (at < this.#written && this.#strings[at] !== SPACE) at++;
    if (at >= this.#written) throw this.#unexpected('a merge of two tokens');
    this.#strings[at] = PAIR_SEPARATOR;
  }

  #items(open: number, close: number, readItem: () => void): void {
    this.#written = 0;
    this.#expect(open);
    if (this.#takes(close)) return;
    do readItem();
    while (this.#takes(COMMA));
    this.#expect(close);
  }

  #string(): void {
    this.#expect(QUOTE);
    const json = this.#json;
    const strings = this.#strings;
    let at = this.#at;
    let written = this.#written;
    for (; at < json.length && json[at] !== QUOTE && json[at] !== BACKSLASH; at++) {
      strings[written++] = json[at] as number;
    }
    if (json[at] === BACKSLASH) this.#escapedString();
    else {
      this.#at = at + 1;
      this.#written = written;
    }
  }

  #escapedString(): void {
    const json = this.#json;
    let end = this.#at;
    while (end < json.length && json[end] !== QUOTE) end += json[end] === BACKSLASH ? 2 : 1;
    const string = parseJson(this.#path, json.subarray(this.#at - 1, end + 1)) as string;
    this.#written += this.#strings.write(string, this.#written);
    this.#at = end + 1;
  }

  #number(): number {
    this.#skipSpace();
    const start = this.#at;
    let number = 0;
    for (; ; this.#at++) {
      const digit = (this.#json[this.#at] ?? 0) - ZERO;
      if (digit < 0 || digit > 9) break;
      number = 10 * number + digit;
    }
    if (this.#at === start) throw this.#unexpected("a token's number");
    return number;
  }

  #skipSpace(): void {
    const json = this.#json;
    let at = this.#at;
    while (at < json.length && (json[at] as number) <= SPACE) at++;
    this.#at = at;
  }

  #takes(byte: number): boolean {
    this.#skipSpace();
    if (this.#json[this.#at] !== byte) return false;
    this.#at++;
    return true;
  }

  #expect(byte: number): void {
    if (!this.#takes(byte)) throw this.#unexpected(`\`${String.fromCharCode(byte)}\``);
  }

  #unexpected(wanted: string): Error {
    const isCut = this.#at >= this.#json.length;
    return damaged(this.#path, isCut ? 'it is cut short' : `byte ${this.#at} is not in ${wanted}`);
  }

  #share(ends: readonly number[]): StringList {
    const list = { bytes: sharedBytes(this.#written), ends: sharedWords(ends.length) };
    this.#strings.copy(list.bytes, 0, 0, this.#written);
    list.ends.set(ends);
    return list;
  }

  /** A number that no token has gets an empty spelling. */
  #reorder(ends: readonly number[], ids: readonly number[]): StringList {
    const count = checkTokenCount(ids.reduce((most, id) => Math.max(most, id)) + 1, this.#path);
    const places = new Int32Array(count).fill(-1);
    ids.forEach((id, place) => {
      if (places[id] !== -1) throw damaged(this.#path, `two tokens have the number ${id}`);
      places[id] = place;
    });
    const list = { bytes: sharedBytes(this.#written), ends: sharedWords(count) };
    let end = 0;
    places.forEach((place, id) => {
      if (place >= 0) end += this.#strings.copy(list.bytes, end, ends[place - 1] ?? 0, ends[place]);
      list.ends[id] = end;
    });
    return list;
  }
}
