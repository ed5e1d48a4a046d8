// Reads the few kinds of attribute and type that matter, as the builtin dialect and VHLO encode them.

import { Cursor, entryOf } from './container.js';
import type { Operation } from './operations.js';
import { integersIn } from './outline.js';
import { type Entry, type Tables, textOf } from './tables.js';

/** The number that each kind starts with, by dialect. */
type Codes = Readonly<Record<string, readonly number[]>>;

export const ARRAY = { builtin: [0], vhlo: [1] } as const;
export const DICTIONARY = { builtin: [1], vhlo: [6] } as const;
const STRING = { builtin: [2], vhlo: [14] };
const SYMBOL = { builtin: [4, 5] };
const INTEGER = { builtin: [8], vhlo: [9] };
const DENSE_ARRAY = { builtin: [17] };
const ELEMENTS = { builtin: [18], vhlo: [15] };
const COMPARISON_TYPE = { stablehlo: [3], chlo: [1], vhlo: [4] };

const TENSOR_TYPE = { builtin: [13], vhlo: [20] };
const ENCODED_TENSOR_TYPE = { builtin: [14], vhlo: [21] };
const INTEGER_TYPE = { builtin: [0] };
const SIGNED_TYPE = { vhlo: [10, 11, 12, 13, 14, 31] };
const BOOLEAN_TYPE = { vhlo: [0] };
const UNSIGNED = 2;

/**
 * The attributes that an operation keeps as properties, up to the last that is read here. They are
 * written without their names, in the order of those. `?` marks one that may be absent, which in
 * VHLO none is.
 */
const PROPERTIES: Readonly<Record<string, string>> = {
  func: 'arg_attrs? function_type no_inline? res_attrs? sym_name',
  call: 'arg_attrs? callee',
  composite: 'composite_attributes? decomposition',
  custom_call: 'api_version? backend_config? call_target_name called_computations?',
  compare: 'compare_type?',
  broadcast_compare: 'broadcast_dimensions? compare_type?',
  all_gather: 'all_gather_dim channel? replica_groups',
  all_reduce: 'channel? replica_groups',
  all_to_all: 'channel? concat_dimension replica_groups',
  collective_broadcast: 'channel? replica_groups',
  collective_permute: 'channel? source_target_pairs',
  'cross-replica-sum': 'replica_groups',
  reduce_scatter: 'channel? replica_groups',
  reduce_window: 'base_dilations? padding? window_dilations? window_dimensions window_strides?',
  add: '',
  broadcast_add: '',
  module: '',
};

const VHLO_PROPERTIES: Readonly<Record<string, string>> = {
  func: 'arg_attrs function_type res_attrs sym_name',
  call: 'callee',
};

/** An operation's dialect, and its name without that and without a version. */
export function partsOf(name: string): { dialect: string; kind: string } {
  const [, dialect = '', kind = ''] = /^(\w+)\.([\w-]+?)(?:_v\d+)?$/.exec(name) ?? [];
  return { dialect, kind };
}

export function isKnown(name: string): boolean {
  const { dialect, kind } = partsOf(name);
  const isOurs = ['builtin', 'func', 'stablehlo', 'mhlo', 'chlo', 'vhlo'].includes(dialect);
  return isOurs && Object.hasOwn(PROPERTIES, kind);
}

/** Takes the index of an attribute or a type. One that is absent or of another kind reads as empty. */
export class Attributes {
  readonly #tables: Tables;

  constructor(tables: Tables) {
    this.#tables = tables;
  }

  /** An operation's attributes by name, wherever it keeps them. */
  of({ name, properties, dictionary }: Operation): Map<string, number> {
    const named = new Map<string, number>();
    if (properties !== undefined) {
      const { dialect, kind } = partsOf(name);
      const { file, at, end } = entryOf(this.#tables.properties, properties);
      const cursor = new Cursor(file, at, end);
      const layout = (dialect === 'vhlo' && VHLO_PROPERTIES[kind]) || PROPERTIES[kind];
      for (const [key] of layout?.matchAll(/\S+/g) ?? []) {
        if (cursor.isDone) break;
        const isOptional = key.endsWith('?') && dialect !== 'vhlo';
        const [index, isThere] = isOptional ? cursor.flagged() : [cursor.integer(), true];
        if (isThere) named.set(key.replace('?', ''), index);
      }
    }
    for (const [key, value] of this.pairs(dictionary)) named.set(this.text(key) ?? '', value);
    return named;
  }

  /** A dictionary's keys and values. */
  pairs(index: number | undefined): [key: number, value: number][] {
    const list = this.#attribute(index, DICTIONARY)?.integers(2) ?? [];
    return list.flatMap((key, at) => (at % 2 === 0 ? [[key, list[at + 1] ?? 0]] : []));
  }

  array(index: number | undefined): number[] | undefined {
    return this.#attribute(index, ARRAY)?.integers();
  }

  /** A string, or the name in a symbol. */
  text(index: number | undefined): string | undefined {
    const string = this.#attribute(this.#attribute(index, SYMBOL)?.integer() ?? index, STRING);
    return string && textOf(entryOf(this.#tables.strings, string.integer()));
  }

  /** An integer of more than 8 bits that is not negative. */
  count(index: number | undefined): number | undefined {
    const cursor = this.#attribute(index, INTEGER);
    // Its type.
    cursor?.integer();
    return cursor?.flagged()[0];
  }

  /** The elements of an array or a tensor of int64. If all are the same, there may be only one. */
  list(index: number | undefined): number[] {
    const array = this.#attribute(index, DENSE_ARRAY);
    const cursor = array ?? this.#attribute(index, ELEMENTS);
    if (!cursor) return [];
    // Its type, and an array's length.
    cursor.integer();
    array?.integer();
    const { file, at, end } = cursor.blob();
    return integersIn(file.subarray(at, end));
  }

  /** Whether a `compare_type` is absent or `NOTYPE`. */
  isUntyped(index: number | undefined): boolean {
    return index === undefined || this.#attribute(index, COMPARISON_TYPE)?.integer() === 0;
  }

  /** What a tensor's elements are, if they are booleans or signed integers. */
  kindOf(type: number | undefined): 'bool' | 'signed' | undefined {
    if (type === undefined) return undefined;
    const { types } = this.#tables;
    const encoded = this.#open(entryOf(types, type), ENCODED_TENSOR_TYPE);
    // Its encoding.
    encoded?.integer();
    const tensor = encoded ?? this.#open(entryOf(types, type), TENSOR_TYPE);
    if (!tensor) return undefined;
    // Its shape.
    tensor.integers();
    const element = entryOf(types, tensor.integer());
    const both = this.#open(element, INTEGER_TYPE)?.integer();
    if (this.#open(element, BOOLEAN_TYPE)) return 'bool';
    if (both === undefined) return this.#open(element, SIGNED_TYPE) && 'signed';
    const [width, signedness] = [both >> 2, both & 3];
    if (width === 1) return 'bool';
    return signedness === UNSIGNED ? undefined : 'signed';
  }

  #attribute(index: number | undefined, codes: Codes): Cursor | undefined {
    if (index === undefined) return undefined;
    return this.#open(entryOf(this.#tables.attributes, index), codes);
  }

  /** What follows an entry's code, if that is one of `codes`. */
  #open({ dialect, isEncoded, start, end }: Entry, codes: Codes): Cursor | undefined {
    if (!isEncoded || !Object.hasOwn(codes, dialect)) return undefined;
    const cursor = new Cursor(this.#tables.file, start, end);
    return codes[dialect]?.includes(cursor.integer()) ? cursor : undefined;
  }
}
