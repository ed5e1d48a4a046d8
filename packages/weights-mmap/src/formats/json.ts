import { messageOf, type Steps } from '@tensorport/core/backend';
import type { MappedFile } from '../mapped-file.js';
import { badFile, tooLarge } from './contents.js';

/** The limit of the format's own reader. */
const MAX_BYTES = 100_000_000;
const MAX_DEPTH = 16;
/** In one member, which is parsed in one go. An index has one for each tensor. */
const MAX_MEMBER_VALUES = 2_000_000;
/** About a millisecond of parsing. */
const PIECE_BYTES = 64 * 1024;
/** Room for a short key and the white space around it. */
const LABEL_BYTES = 1024;

const [QUOTE, COMMA, BACKSLASH] = [0x22, 0x2c, 0x5c];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];

const utf8 = new TextDecoder('utf-8', { fatal: true });

type JsonObject = Readonly<Record<string, unknown>>;

/** Where a run of an object's members ends, and how many commas lie between them. */
interface Piece {
  readonly end: number;
  readonly commas: number;
}

/** Takes the place of an object or a list that is a member of the outermost object. */
type VisitNested = (start: number, end: number) => void;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function checkJsonLength(file: MappedFile, byteLength: number | bigint): void {
  if (byteLength <= MAX_BYTES) return;
  throw tooLarge(file, `has a header of ${byteLength} bytes, but the limit is ${MAX_BYTES}`);
}

/** Calls `visit` for each member of a JSON object. It is parsed in pieces, so that it can pause. */
export function* forEachMember(
  file: MappedFile,
  json: Uint8Array,
  visit: (key: string, value: unknown) => void,
): Steps {
  let start = 0;
  for (const { end, commas } of yield* split(file, json)) {
    const isWhole = start === 0 && end === json.length;
    const members = parse(file, json, start, end);
    const keys = Object.keys(members);
    // `JSON.parse` keeps the last of two members with one key, and says nothing.
    if (keys.length !== commas + 1 && !(isWhole && keys.length === 0)) {
      throw badFile(file, 'is damaged: its header has one name twice');
    }
    for (const key of keys) visit(key, members[key]);
    start = end + 1;
    if (!isWhole) yield;
  }
}

/** Takes the object under `key` out of `json`, unparsed, so that it too can be read in pieces. */
export function* takeObject(
  file: MappedFile,
  json: Uint8Array,
  key: string,
): Steps<{ object: Uint8Array | undefined; rest: Uint8Array }> {
  const label = new RegExp(String.raw`[{,]\s*"${key}"\s*:\s*\{$`);
  let found: [start: number, end: number] | undefined;
  yield* split(file, json, (start, end) => {
    const before = json.subarray(Math.max(0, start - LABEL_BYTES), start + 1);
    if (label.test(String.fromCharCode(...before))) found = [start, end];
  });
  if (!found) return { object: undefined, rest: json };
  const [start, end] = found;
  const rest = Buffer.concat([json.subarray(0, start + 1), json.subarray(end - 1)]);
  return { object: json.subarray(start, end), rest };
}

function parse(file: MappedFile, json: Uint8Array, start: number, end: number): JsonObject {
  try {
    const text = utf8.decode(json.subarray(start, end));
    const value: unknown = JSON.parse(
      (start > 0 ? '{' : '') + text + (end < json.length ? '}' : ''),
    );
    if (isObject(value)) return value;
    throw new Error('it is not an object');
  } catch (error) {
    const reason = JSON.stringify(messageOf(error)).slice(1, -1);
    throw badFile(file, `is damaged or cut short: its JSON cannot be read (${reason})`);
  }
}

/** Cuts an object at commas between its members, and checks how deep it nests. */
function* split(file: MappedFile, json: Uint8Array, visitNested?: VisitNested): Steps<Piece[]> {
  const scanner = new Scanner(file, json, visitNested);
  while (scanner.advance(4 * PIECE_BYTES)) yield;
  return scanner.pieces;
}

class Scanner {
  readonly pieces: Piece[] = [];
  #position = 0;
  #depth = 0;
  #commas = 0;
  #nestedStart = 0;
  #memberValues = 0;

  constructor(
    readonly file: MappedFile,
    readonly json: Uint8Array,
    readonly visitNested: VisitNested | undefined,
  ) {}

  /** Scans about `byteCount` bytes, and returns whether there are more. */
  advance(byteCount: number): boolean {
    const { json } = this;
    const stop = Math.min(this.#position + byteCount, json.length);
    let at = this.#position;
    for (; at < stop; at++) {
      const byte = json[at];
      if (byte === QUOTE) {
        for (at++; at < json.length && json[at] !== QUOTE; at++) if (json[at] === BACKSLASH) at++;
      } else if (byte === COMMA) {
        if (this.#depth === 1) this.#passComma(at);
        else this.#countValue();
      } else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) {
        this.#close(at);
      } else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
        this.#open(at);
      }
    }
    this.#position = at;
    if (at >= json.length) this.#cut(json.length);
    return at < json.length;
  }

  #open(at: number): void {
    if (++this.#depth === 2) this.#nestedStart = at;
    this.#countValue();
    if (this.#depth > MAX_DEPTH) {
      throw tooLarge(this.file, `has a header that nests more than ${MAX_DEPTH} deep`);
    }
  }

  #close(at: number): void {
    if (--this.#depth === 1) this.visitNested?.(this.#nestedStart, at + 1);
  }

  #countValue(): void {
    if (++this.#memberValues <= MAX_MEMBER_VALUES) return;
    throw tooLarge(this.file, `has more than ${MAX_MEMBER_VALUES} values under one name`);
  }

  #passComma(at: number): void {
    this.#memberValues = 0;
    if (at - (this.pieces.at(-1)?.end ?? 0) > PIECE_BYTES) this.#cut(at);
    else this.#commas++;
  }

  #cut(end: number): void {
    this.pieces.push({ end, commas: this.#commas });
    this.#commas = 0;
  }
}
