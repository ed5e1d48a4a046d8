// Finds what matters in MLIR text without parsing it, since each operation has a syntax of its own.

import type { Steps } from '../async/steps.js';
import {
  CALLEES,
  DEVICE_COUNTS,
  DEVICE_LISTS,
  type FunctionFacts,
  integersIn,
  MAX_LIST_LENGTH,
  type Outline,
  onlyCrops,
  signedOrder,
} from './outline.js';
import { markDonors, type ParameterPlaces } from './text-donors.js';
import { addAttribute, type Edit, outerPunctuation, type Token, tokensOf } from './tokens.js';

const KEYS = [
  ...['sym_name', 'sym_visibility', 'function_type', 'arg_attrs'],
  ...CALLEES,
  ...DEVICE_LISTS,
  ...DEVICE_COUNTS,
];

/** A pattern for an operation's name, which the generic form has in quotes. */
const operation = (name: string): string => String.raw`(?<![%\w])${name}\b|"(?=${name}")`;

const TOKEN = new RegExp(
  [
    String.raw`(?<defines>\b(?:func|util|vhlo)\.func(?:_v\d+)?\s+(?:public\s+|(?<hidden>private|nested)\s+)?)?@(?:[\w$.-]+|")`,
    // These symbols name no function.
    String.raw`(?<other>\b(?:custom_call|module)\s+@(?:[\w$.-]+|"))`,
    String.raw`(?<generic>"(?=(?:func|util|vhlo)\.func(?:_v\d+)?"))`,
    `(?<returns>${operation(String.raw`(?:\w+\.)?return(?:_v\d+)?`)})`,
    `(?<typed>${operation(String.raw`(?:stablehlo\.|vhlo\.|chlo\.broadcast_)(?:compare|add)(?:_v\d+)?`)})`,
    String.raw`(?<windows>"(?=\w+\.reduce_window(?:_v\d+)?"))`,
    String.raw`(?<![%\w.])(?<key>${KEYS.join('|')})\s*=\s*`,
    String.raw`(?<alias>[#!][\w$-]+)\s*=\s*`,
  ].join('|'),
);

const SIGNED_TENSOR =
  /^\s*\(?\s*(?:tensor|!vhlo\.tensor_v1)\s*<[\d?x\s]*(?:s?|!vhlo\.)i(?:2|4|8|16|32|64)(?!\d)/;
const BOOLEAN_TENSOR = /^\s*\(?\s*(?:tensor|!vhlo\.tensor_v1)\s*<[\d?x\s]*(?:i1|!vhlo\.bool_v1)\b/;
/** A symbol, a string, or a string in VHLO's wrapping. */
const NAME = /@([\w$.-]+)|"([^"]*)"/g;
/** More than any value that is read here takes. */
const MAX_VALUE_LENGTH = 2 ** 20;
const MAX_TYPE_LENGTH = 256;
const MAX_ALIAS_DEPTH = 4;
const TOKENS_PER_STEP = 64;

interface Definition extends FunctionFacts, ParameterPlaces {
  name?: string;
  returns?: boolean;
}

export function* outlineText(text: string): Steps<Outline> {
  const outline = new TextOutline(text);
  let count = 0;
  for (const token of tokensOf(text, TOKEN)) {
    if (++count % TOKENS_PER_STEP === 0) yield;
    outline.take(token);
  }
  return outline;
}

class TextOutline implements Outline {
  readonly functions = new Map<string, Definition>();
  highestDevice = -1;
  declaredDevices = 1;
  hasCroppingWindow = false;
  readonly #text: string;
  /** Where the value of each `#name` and `!name` starts. */
  readonly #aliases = new Map<string, number>();
  readonly #edits: Edit[] = [];
  #current: Definition | undefined;
  /** How far a look ahead has gone. A token before that lies within what it has read. */
  #readUntil = 0;
  /** The same for a `reduce_window`, whose region has tokens that matter. */
  #windowEnd = 0;

  constructor(text: string) {
    this.#text = text;
  }

  take(token: Token): void {
    const { groups, start, end } = token;
    const current = this.#current;
    if (groups.defines || groups.generic) this.#define(token);
    else if (groups.alias) this.#aliases.set(groups.alias, end);
    else if (groups.returns) {
      if (current) Object.assign(current, { returns: true, hasBody: true });
    } else if (groups.typed) {
      if (start >= this.#readUntil) this.#takeTyped(token);
    } else if (groups.windows) {
      if (start >= this.#windowEnd) this.#takeWindow(end);
    } else if (groups.key) {
      if (start >= this.#readUntil) this.#takeAttribute(groups.key, token);
    } else if (token.text.startsWith('@')) current?.callees.add(symbolIn(token));
  }

  *spellOut(donors: ReadonlySet<number>): Steps<Uint8Array> {
    const text = this.#text;
    const edits = [...this.#edits, ...markDonors(text, this.functions.get('main') ?? {}, donors)];
    yield;
    let [spelled, done] = ['', 0];
    for (const edit of edits.sort((a, b) => a.start - b.start)) {
      spelled += text.slice(done, edit.start) + edit.text;
      done = edit.end;
    }
    return Buffer.from(spelled + text.slice(done));
  }

  #define(token: Token): void {
    // A compiler itself refuses a public function that has no body.
    const definition: Definition = { callees: new Set(), hasBody: !token.groups.hidden };
    this.#current = definition;
    if (token.groups.generic) return;
    definition.name = symbolIn(token);
    this.functions.set(definition.name, definition);
    const opening = /^\s*\(/.exec(this.#text.slice(token.end))?.[0];
    // VHLO's text has no place for a parameter's attributes.
    if (opening && token.text.startsWith('func')) definition.list = token.end + opening.length;
  }

  #takeAttribute(key: string, { start, end }: Token): void {
    const current = this.#current;
    this.#readUntil = this.#positionOf([',', '}', '>', ')'], end);
    const value = this.#expanded(this.#text.slice(end, this.#readUntil));
    const place = { start, end: this.#readUntil, value };
    if (DEVICE_LISTS.includes(key)) {
      this.highestDevice = Math.max(this.highestDevice, 0, ...listIn(value));
    } else if (DEVICE_COUNTS.includes(key)) {
      this.declaredDevices *= Number.parseInt(value, 10) || 1;
    } else if (current) {
      const names = Array.from(value.matchAll(NAME), ([, symbol, quoted = '']) => symbol ?? quoted);
      if (CALLEES.includes(key)) for (const name of names) current.callees.add(name);
      else if (key === 'function_type') current.type ??= place;
      else if (key === 'arg_attrs') current.attributes ??= place;
      else if (key === 'sym_visibility') current.hasBody = current.returns ?? names[0] === 'public';
      else if (current.name === undefined) {
        current.name = names[0] ?? '';
        this.functions.set(current.name, current);
      }
    }
  }

  /** An operation whose meaning depends on the type of its first operand, which follows a colon. */
  #takeTyped(name: Token): void {
    const text = this.#text;
    let attributes: number | undefined;
    this.#readUntil = text.length;
    for (const token of outerPunctuation(text, name.end)) {
      if (token.text === '{') attributes = token.end;
      if (token.text !== ':') continue;
      this.#readUntil = token.start;
      const type = this.#expanded(text.slice(token.end, token.end + MAX_TYPE_LENGTH));
      if (name.text.includes('compare')) {
        if (SIGNED_TENSOR.test(type)) this.#markSigned(name, attributes, token.start);
      } else if (BOOLEAN_TENSOR.test(type)) {
        this.#edits.push({ ...name, text: name.text.replace('add', 'or') });
      }
      return;
    }
  }

  #markSigned(
    { text: name, end: start }: Token,
    attributes: number | undefined,
    end: number,
  ): void {
    const text = this.#text;
    const head = this.#expanded(text.slice(start, end).replace(/\/\/.*/g, ''));
    if (/(?<![%\w])(?:(?:UN)?SIGNED|FLOAT|TOTALORDER)\b/.test(head)) return;
    const typed = head.replace(/(?<![%\w])NOTYPE\b/, 'SIGNED');
    const entry = `compare_type = ${signedOrder(/\w+/.exec(name)?.[0] ?? '')}`;
    this.#edits.push(
      typed === head ? addAttribute(text, entry, attributes, end) : { start, end, text: typed },
    );
  }

  #takeWindow(start: number): void {
    this.#windowEnd = this.#positionOf([':'], start);
    const head = this.#expanded(this.#text.slice(start, this.#windowEnd));
    this.hasCroppingWindow ||= onlyCrops((key) =>
      listIn(head.split(new RegExp(String.raw`\b${key}\s*=\s*`), 2)[1] ?? ''),
    );
  }

  /** Where the first of these marks is that no bracket holds. */
  #positionOf(marks: readonly string[], start: number): number {
    for (const token of outerPunctuation(this.#text, start)) {
      if (marks.includes(token.text)) return token.start;
    }
    return this.#text.length;
  }

  /** With each alias replaced by the rest of the line that defines it. */
  #expanded(fragment: string, depth = 0): string {
    if (this.#aliases.size === 0 || depth > MAX_ALIAS_DEPTH) return fragment;
    let room = MAX_VALUE_LENGTH;
    const expanded = fragment.replace(/[#!][\w$.-]+/g, (name) => {
      const start = this.#aliases.get(name);
      if (start === undefined || room <= 0) return name;
      const [line = ''] = this.#text.slice(start, start + room).split('\n', 1);
      room -= line.length;
      return line.split('//', 1)[0] ?? '';
    });
    return expanded === fragment ? fragment : this.#expanded(expanded, depth + 1);
  }
}

function symbolIn({ text }: Token): string {
  return text.slice(text.indexOf('@') + 1).replaceAll('"', '');
}

/** The elements of the array or the tensor that `value` starts with. */
function listIn(value: string): number[] {
  const [, hexadecimal, list = ''] =
    /^(?:#vhlo\.\w+<)?(?:dense\s*<\s*|array\s*<\s*i64)(?:"0x(\w*)|([^>]*))/.exec(value) ?? [];
  if (hexadecimal) return integersIn(Buffer.from(hexadecimal, 'hex'));
  return (list.match(/-?\d+/g) ?? []).slice(0, MAX_LIST_LENGTH).map(Number);
}
