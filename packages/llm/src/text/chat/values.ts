// The values of `@huggingface/jinja`, whose classes it does not export, and what Python makes of them.

import { Scope, type Value } from './jinja.js';

const scratch = new Scope();

/** From plain data. */
export function toValue(data: unknown): Value {
  scratch.variables.clear();
  return scratch.set('value', data);
}

export function toList(items: readonly Value[]): Value {
  return Object.assign(toValue([]), { value: items });
}

export function isUndefined(value: Value): boolean {
  return value.type === 'UndefinedValue';
}

export function isTrue(value: Value | undefined): boolean {
  return value?.__bool__().value ?? false;
}

export function isIterable(value: Value): boolean {
  const { value: held } = value;
  return (
    isUndefined(value) || typeof held === 'string' || Array.isArray(held) || held instanceof Map
  );
}

/** What a loop goes through. */
export function itemsOf(value: Value): readonly Value[] {
  const { value: held } = value;
  if (Array.isArray(held)) return held;
  if (typeof held === 'string') return Array.from(held, toValue);
  if (held instanceof Map) return Array.from(held.keys(), toValue);
  if (isUndefined(value)) return [];
  throw new Error(`${textOf(value)} is not iterable`);
}

/** Python's `==`. */
export function areEqual(a: Value, b: Value): boolean {
  const [left, right] = [a.value, b.value];
  if (Array.isArray(left) && Array.isArray(right)) {
    return (
      left.length === right.length && left.every((item, index) => areEqual(item, right[index]))
    );
  }
  if (left instanceof Map && right instanceof Map) {
    const isShared = ([key, item]: [string, Value]): boolean =>
      right.has(key) && areEqual(item, right.get(key));
    return left.size === right.size && [...left].every(isShared);
  }
  const isNumber = (held: unknown): boolean =>
    typeof held === 'number' || typeof held === 'boolean';
  return isNumber(left) && isNumber(right)
    ? Number(left) === Number(right)
    : a.type === b.type && left === right;
}

/** Python's `str`. */
export function textOf(value: Value): string {
  if (isUndefined(value)) return '';
  return typeof value.value === 'string' ? value.value : spell(value);
}

/** Python's `repr`. */
function spell(value: Value): string {
  const { type, value: held } = value;
  if (typeof held === 'string') return spellString(held);
  if (typeof held === 'boolean') return held ? 'True' : 'False';
  if (type === 'NullValue') return 'None';
  if (held instanceof Map) {
    return `{${Array.from(held, ([key, item]) => `${spellString(key)}: ${spell(item)}`).join(', ')}}`;
  }
  if (!Array.isArray(held)) return typeof held === 'number' ? String(value) : 'Undefined';
  const items = held.map(spell).join(', ');
  return type === 'TupleValue' ? `(${items}${held.length === 1 ? ',' : ''})` : `[${items}]`;
}

const ESCAPES: Readonly<Record<string, string>> = {
  '\n': 'n',
  '\r': 'r',
  '\t': 't',
  '\\': '\\',
  "'": "'",
};

function spellString(text: string): string {
  const quote = text.includes("'") && !text.includes('"') ? '"' : "'";
  const escaped = text.replace(/['\\\p{C}\p{Z}]/gu, (character) => {
    if (character === ' ' || (character === "'" && quote === '"')) return character;
    const code = character.codePointAt(0) as number;
    const [letter, digits] = code < 0x100 ? ['x', 2] : code < 0x1_0000 ? ['u', 4] : ['U', 8];
    return `\\${ESCAPES[character] ?? letter + code.toString(16).padStart(digits, '0')}`;
  });
  return quote + escaped + quote;
}
