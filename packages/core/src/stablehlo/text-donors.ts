// XLA reuses only the parameters that a program marks as donors, and has no option for that.

import { DONOR_MARKS, donorEntry } from './outline.js';
import { addAttribute, type Edit, itemsOf } from './tokens.js';

/** An attribute's place, from its key to the end of its value, and that value without aliases. */
interface Attribute {
  readonly start: number;
  readonly end: number;
  readonly value: string;
}

/** Where a function describes its parameters. */
export interface ParameterPlaces {
  /** In the usual form, just inside their parenthesis. */
  list?: number;
  /** In the generic form, its `function_type` and its `arg_attrs`. */
  type?: Attribute;
  attributes?: Attribute;
}

/** The edits that mark these parameters. There are none for text that cannot be read. */
export function markDonors(
  text: string,
  { list, type, attributes }: ParameterPlaces,
  donors: ReadonlySet<number>,
): Edit[] {
  if (donors.size === 0) return [];
  if (list !== undefined) return markListed(text, list, donors);
  return type ? [markGeneric(type, attributes, donors)] : [];
}

function isMarked(spelling: string): boolean {
  return DONOR_MARKS.some((mark) => spelling.includes(mark));
}

function markListed(text: string, list: number, donors: ReadonlySet<number>): Edit[] {
  return itemsOf(text, list).flatMap(({ start, attributes, end }, position) => {
    if (!donors.has(position) || end === undefined) return [];
    const spelling = text.slice(start, end);
    if (!spelling.includes('%') || isMarked(spelling)) return [];
    return [addAttribute(text, donorEntry('builtin').join(' = '), attributes, end)];
  });
}

function markGeneric(
  type: Attribute,
  attributes: Attribute | undefined,
  donors: ReadonlySet<number>,
): Edit {
  const dialect = type.value.startsWith('#vhlo') ? 'vhlo' : 'builtin';
  const wrap = (kind: string, inner: string): string =>
    dialect === 'vhlo' ? `#vhlo.${kind}_v1<${inner}>` : inner;
  const before = listIn(attributes?.value ?? '', '[');
  const after = listIn(type.value, '(').map((_, position) => {
    const old = before[position] ?? '{}';
    const entries = [old.slice(old.indexOf('{') + 1, old.lastIndexOf('}')).trim()];
    if (donors.has(position) && !isMarked(old)) entries.push(donorEntry(dialect).join(' = '));
    return wrap('dict', `{${entries.filter(Boolean).join(', ')}}`);
  });
  const text = `arg_attrs = ${wrap('array', `[${after.join(', ')}]`)}`;
  if (attributes) return { ...attributes, text };
  return { start: type.start, end: type.start, text: `${text}, ` };
}

/** The items of the first list that `bracket` opens. */
function listIn(value: string, bracket: string): string[] {
  const items = itemsOf(value, value.indexOf(bracket) + 1);
  return items.map(({ start, end }) => value.slice(start, end).trim()).filter(Boolean);
}
