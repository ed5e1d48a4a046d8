// The filters, tests and methods that `@huggingface/jinja` lacks, or does otherwise than Jinja2.

import type { Budget } from './budget.js';
import { Scope, type Value } from './jinja.js';
import {
  areEqual,
  isIterable,
  isTrue,
  isUndefined,
  itemsOf,
  textOf,
  toList,
  toValue,
} from './values.js';

export interface Call {
  readonly operand: Value;
  readonly args: readonly Value[];
  readonly named: ReadonlyMap<string, Value>;
  readonly budget: Budget;
  applyFilter(name: string, operand: Value, args: readonly Value[]): Value;
}

/** Gives undefined to leave the call to the library. */
export type Builtin = (call: Call) => Value | undefined;

type Test = (operand: Value, other: Value) => boolean;

const UNDEFINED = toValue(undefined);
// biome-ignore lint/suspicious/noControlCharactersInRegex: Python takes these four for white space.
const SPACE = /[\p{White_Space}\x1c-\x1f]/u;

export function contains(container: Value, item: Value): boolean {
  const { value } = container;
  if (value instanceof Map) return value.has(item.value);
  if (typeof value !== 'string') return itemsOf(container).some((each) => areEqual(each, item));
  if (typeof item.value !== 'string') throw new Error('only a string can be in a string');
  return value.includes(item.value);
}

const differs: Test = (a, b) => !areEqual(a, b);

export const TESTS: ReadonlyMap<string, Test> = new Map<string, Test>([
  ...new Scope().tests,
  ['iterable', isIterable],
  ['sequence', isIterable],
  ['number', ({ value }) => typeof value === 'number' || typeof value === 'boolean'],
  ['float', ({ type }) => type === 'FloatValue'],
  ['in', (item, container) => contains(container, item)],
  ['equalto', areEqual],
  ['eq', areEqual],
  ['==', areEqual],
  ['ne', differs],
  ['!=', differs],
]);

function attributeOf(item: Value, path: Value | undefined): Value {
  const step = ({ value }: Value, key: string): Value =>
    (value instanceof Map ? value.get(key) : Array.isArray(value) && value.at(Number(key))) ||
    UNDEFINED;
  return path ? textOf(path).split('.').reduce(step, item) : item;
}

/** Unlike a loop, Jinja2's filters take `none` for an empty list. */
function itemsToFilter(operand: Value): readonly Value[] {
  return isTrue(operand) ? itemsOf(operand) : [];
}

function selecting(keeps: boolean, byAttribute: boolean): Builtin {
  return ({ operand, args }) => {
    const [path, name, other = UNDEFINED] = byAttribute ? args : [undefined, ...args];
    const test = name ? TESTS.get(textOf(name)) : isTrue;
    if (!test) throw new Error(`Unknown test: ${name?.value}`);
    return toList(
      itemsToFilter(operand).filter((item) => test(attributeOf(item, path), other) === keeps),
    );
  };
}

function stripping(ends: { start?: boolean; end?: boolean }): Builtin {
  return ({ operand, args: [given] }) => {
    const text = textOf(operand);
    const characters = typeof given?.value === 'string' ? given.value : undefined;
    const strips = (at: number): boolean =>
      characters?.includes(text.charAt(at)) ?? SPACE.test(text.charAt(at));
    let [start, end] = [0, text.length];
    while (ends.start && start < end && strips(start)) start++;
    while (ends.end && end > start && strips(end - 1)) end--;
    return toValue(text.slice(start, end));
  };
}

const strip = stripping({ start: true, end: true });

const checkReplacing: Builtin = ({
  operand,
  args: [old = UNDEFINED, replacement = UNDEFINED],
  budget,
}) => {
  const [text, target] = [textOf(operand), textOf(old)];
  const count = target === '' ? text.length + 1 : text.split(target).length - 1;
  budget.checkLength(count * textOf(replacement).length);
  return undefined;
};

/** The characters that arguments such as an indent or a separator may add to each line or item. */
function paddingOf({ args, named }: Call): number {
  const lengthOf = (value: Value): number =>
    typeof value.value === 'number' ? Math.abs(value.value) : textOf(value).length;
  return [...args, ...named.values()].reduce((sum, value) => sum + lengthOf(value), 0);
}

const length: Builtin = ({ operand }) => {
  const { value } = operand;
  if (typeof value === 'string')
    return toValue(value.length - (value.match(/[^\0-\uffff]/gu)?.length ?? 0));
  return toValue(itemsOf(operand).length);
};

const withDefault: Builtin = ({ operand, args: [fallback = toValue(''), ifFalse], named }) => {
  const isMissing = isTrue(ifFalse ?? named.get('boolean'))
    ? !isTrue(operand)
    : isUndefined(operand);
  return isMissing ? fallback : operand;
};

function extreme(sign: number): Builtin {
  return ({ operand, applyFilter }) =>
    itemsOf(applyFilter('sort', operand, [])).at(sign) ?? UNDEFINED;
}

function ofText(change: (text: string) => string): Builtin {
  return ({ operand }) => toValue(change(textOf(operand)));
}

const capitalize = ofText((text) => text.charAt(0).toUpperCase() + text.slice(1).toLowerCase());

export const FILTERS: ReadonlyMap<string, Builtin> = new Map(
  Object.entries<Builtin>({
    capitalize,
    count: length,
    d: withDefault,
    default: withDefault,
    first: ({ operand }) => itemsOf(operand)[0] ?? UNDEFINED,
    indent: (call) =>
      void call.budget.checkLength(textOf(call.operand).split('\n').length * paddingOf(call)),
    items: ({ operand }) => (isUndefined(operand) ? toList([]) : undefined),
    join(call) {
      const { operand, args, named, budget } = call;
      const items = itemsOf(operand).map((item) =>
        textOf(attributeOf(item, args[1] ?? named.get('attribute'))),
      );
      budget.checkLength(items.length * paddingOf(call));
      return toValue(items.join(textOf(args[0] ?? named.get('d') ?? UNDEFINED)));
    },
    last: ({ operand }) => itemsOf(operand).at(-1) ?? UNDEFINED,
    length,
    list: ({ operand }) => toList(itemsOf(operand)),
    lower: ofText((text) => text.toLowerCase()),
    map({ operand, args: [filter, ...args], named, applyFilter }) {
      const pick = (item: Value): Value => {
        const found = attributeOf(item, named.get('attribute'));
        return isUndefined(found) ? (named.get('default') ?? found) : found;
      };
      return toList(
        itemsToFilter(operand).map((item) =>
          filter ? applyFilter(textOf(filter), item, args) : pick(item),
        ),
      );
    },
    max: extreme(-1),
    min: extreme(0),
    reject: selecting(false, false),
    rejectattr: selecting(false, true),
    replace: checkReplacing,
    select: selecting(true, false),
    selectattr: selecting(true, true),
    string: ofText((text) => text),
    tojson: (call) => void call.budget.checkWritten(call.operand, paddingOf(call)),
    trim: strip,
    upper: ofText((text) => text.toUpperCase()),
  }),
);

/** Those of strings. */
export const METHODS: ReadonlyMap<string, Builtin> = new Map(
  Object.entries<Builtin>({
    capitalize,
    count: ({ operand, args: [part = UNDEFINED] }) =>
      toValue(textOf(operand).split(textOf(part)).length - 1),
    find: ({ operand, args: [part = UNDEFINED] }) => toValue(textOf(operand).indexOf(textOf(part))),
    format({ operand, args, named, budget }) {
      let [next, written] = [0, 0];
      const fill = (field: string, name: string | undefined): string => {
        if (name === undefined) return field.charAt(0);
        const text = textOf(
          named.get(name) ?? args[name === '' ? next++ : Number(name)] ?? UNDEFINED,
        );
        written += text.length;
        budget.checkLength(written);
        return text;
      };
      return toValue(textOf(operand).replace(/\{\{|\}\}|\{(\w*)\}/g, fill));
    },
    join: ({ operand, args: [items = UNDEFINED], applyFilter }) =>
      applyFilter('join', items, [operand]),
    lstrip: stripping({ start: true }),
    replace: checkReplacing,
    rstrip: stripping({ end: true }),
    strip,
  }),
);
