// Changes operations in MLIR's bytecode. Every index that the file holds stays valid, because new
// attributes and names follow the old ones.

import type { Steps } from '../async/steps.js';
import { ARRAY, type Attributes, DICTIONARY } from './attributes.js';
import { Cursor, damaged, encode, rewrite, type Splice } from './container.js';
import { HAS, type NestedSection, type Operation } from './operations.js';
import { open, SECTION, SINCE, type Tables } from './tables.js';

type Dialect = keyof typeof ARRAY;

/** The methods that make an attribute give its index. */
export class Amendments {
  readonly #tables: Tables;
  readonly #attributes: Attributes;
  /** A group of one for the section of sizes, and the data, for each new attribute. */
  readonly #added: { readonly size: Buffer; readonly data: Buffer }[] = [];
  readonly #indices = new Map<string, number>();
  readonly #names: string[] = [];
  readonly #splices: Splice[] = [];
  readonly #growths = new Map<NestedSection, number>();

  constructor(tables: Tables, attributes: Attributes) {
    this.#tables = tables;
    this.#attributes = attributes;
  }

  /** An attribute as MLIR's text spells it. */
  parsed(text: string): number {
    return this.#add('builtin', Buffer.from(`${text}\0`), false);
  }

  array(dialect: Dialect, items: readonly number[]): number {
    return this.#add(dialect, encode([...ARRAY[dialect], items.length, ...items]), true);
  }

  dictionary(dialect: Dialect, pairs: readonly (readonly number[])[]): number {
    return this.#add(
      dialect,
      encode([...DICTIONARY[dialect], pairs.length, ...pairs.flat()]),
      true,
    );
  }

  /** Sets one attribute of an operation, once. Its dictionary wins over its properties. */
  set(operation: Operation, name: string, value: number): void {
    const { maskAt, dictionaryStart, dictionaryEnd, section } = operation;
    const { file } = this.#tables;
    const others = this.#attributes
      .pairs(operation.dictionary)
      .filter(([key]) => this.#attributes.text(key) !== name);
    const dictionary = this.dictionary('builtin', [...others, [this.parsed(`"${name}"`), value]]);
    const mask = Buffer.of(file.readUInt8(maskAt) | HAS.attributes);
    const location = file.subarray(maskAt + 1, dictionaryStart);
    const bytes = Buffer.concat([mask, location, encode([dictionary])]);
    this.#splices.push({ start: maskAt, end: dictionaryEnd, bytes });
    this.#grow(section, bytes.length - (dictionaryEnd - maskAt));
  }

  /** Makes it another operation of its dialect, which has the same parts. */
  rename({ start, maskAt, section }: Operation, name: string): void {
    if (!this.#names.includes(name)) this.#names.push(name);
    const bytes = encode([this.#tables.operationNames.length + this.#names.indexOf(name)]);
    this.#splices.push({ start, end: maskAt, bytes });
    this.#grow(section, bytes.length - (maskAt - start));
  }

  *write(): Steps<Uint8Array> {
    const tables = this.#tables;
    if (this.#splices.length === 0) return tables.file;
    const lengths = Array.from(this.#growths, ([{ lengthStart, start, end }, growth]) => ({
      start: lengthStart,
      end: start,
      bytes: encode([end - start + growth]),
    }));
    const splices = [...this.#splices, ...lengths, ...this.#tableSplices(), ...this.#nameSplices()];
    return yield* rewrite(tables.file, tables.headerLength, tables.sections, splices);
  }

  #add(dialect: Dialect, data: Buffer, isEncoded: boolean): number {
    const { attributes, dialects } = this.#tables;
    const key = `${dialect} ${data.toString('latin1')}`;
    let index = this.#indices.get(key);
    if (index !== undefined) return index;
    if (!dialects.includes(dialect)) throw damaged(`it lacks the dialect ${dialect}`);
    index = attributes.length + this.#added.length;
    const size = encode([dialects.indexOf(dialect), 1, 2 * data.length + Number(isEncoded)]);
    this.#added.push({ size, data });
    this.#indices.set(key, index);
    return index;
  }

  /** A section's new length is written in the widest form, by which the one around it grows too. */
  #grow(section: NestedSection | undefined, growth: number): void {
    if (!section) return;
    const before = this.#growths.get(section);
    this.#growths.set(section, (before ?? 0) + growth);
    const widening = encode([0]).length - (section.start - section.lengthStart);
    this.#grow(section.outer, growth + (before === undefined ? widening : 0));
  }

  /** Appends each new name to the strings, whose lengths come in reverse, and to the dialects' lists. */
  #nameSplices(): Splice[] {
    const { strings, dialects, version } = this.#tables;
    const parts = this.#names.map((name) => name.split('.', 2));
    const texts = parts.map(([, name]) => Buffer.from(`${name}\0`));
    const groups = parts.flatMap(([dialect = ''], at) => {
      const string = strings.length + at;
      // The flag says that the operation was registered.
      return [dialects.indexOf(dialect), 1, version < SINCE.properties ? string : 2 * string + 1];
    });
    const table = open(this.#tables, SECTION.strings);
    const { at: start, end } = table;
    const head = [table.integer() + texts.length, ...texts.map(({ length }) => length).reverse()];
    const lists = open(this.#tables, SECTION.dialects);
    return [
      { start, end: table.at, bytes: encode(head) },
      { start: end, end, bytes: Buffer.concat(texts) },
      { start: lists.end, end: lists.end, bytes: encode(groups) },
    ];
  }

  /** Puts the new attributes between the old ones and the types. */
  #tableSplices(): Splice[] {
    const { file, attributes, types, sizesStart } = this.#tables;
    const sizes = open(this.#tables, SECTION.sizes);
    const groups = new Cursor(file, sizesStart, sizes.end);
    for (let passed = 0; passed < attributes.length; passed += groups.integers().length) {
      // The group's dialect.
      groups.integer();
    }
    const counts = encode([attributes.length + this.#added.length, types.length]);
    const insert = (at: number, part: 'size' | 'data'): Splice => ({
      start: at,
      end: at,
      bytes: Buffer.concat(this.#added.map((added) => added[part])),
    });
    return [
      { start: sizes.at, end: sizesStart, bytes: counts },
      insert(groups.at, 'size'),
      insert(attributes.at(-1)?.end ?? open(this.#tables, SECTION.data).at, 'data'),
    ];
  }
}
