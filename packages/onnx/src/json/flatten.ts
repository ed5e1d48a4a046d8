import { DTYPES, invalidArgument, type Steps } from '@tensorport/core/backend';
import type { ValueSpec } from '@tensorport/graph';
import { type Json, parseNumber, type RefuseJson } from './syntax.js';

type ElementType = ValueSpec['dtype'];

const STEP_ITEMS = 4096;

/**
 * The elements of nested arrays in order, and the length of the arrays at each depth.
 * @public
 */
export function* flattenJson(
  data: Json,
  dtype: ValueSpec['dtype'],
  refuse: RefuseJson,
): Steps<{ nesting: number[]; values: (number | bigint | string)[] }> {
  const nesting = nestingOf(data);
  const values: (number | bigint | string)[] = [];
  const path: number[] = [];
  let visits = 0;
  const place = (): string => `the value${path.length > 0 ? ` at [${path.join(', ')}]` : ''}`;
  /** Takes an element. An array is only checked, and gives true. */
  const meet = (item: Json): item is Json[] => {
    const length = Array.isArray(item) ? item.length : undefined;
    const expected = nesting[path.length];
    if (length !== expected) {
      throw refuse(
        `its arrays are ragged: ${place()} is ${describeLength(length)}, but the first at that depth is ${describeLength(expected)}.`,
      );
    }
    if (Array.isArray(item)) return true;
    const value = elementOf(item, dtype);
    if (value === undefined) throw invalidArgument(place(), describeElement(dtype), item);
    values.push(value);
    return false;
  };
  function* visit(items: readonly Json[]): Steps {
    for (let index = 0; index < items.length; index++) {
      if (++visits % STEP_ITEMS === 0) yield;
      const item = items[index] as Json;
      path.push(index);
      if (meet(item)) yield* visit(item);
      path.pop();
    }
  }
  if (meet(data)) yield* visit(data);
  return { nesting, values };
}

/** The length of the first array at each depth. */
function nestingOf(data: Json | undefined): number[] {
  return Array.isArray(data) ? [data.length, ...nestingOf(data[0])] : [];
}

/** A number may come as a string, which is strict JSON's only way to hold some. */
function elementOf(item: Json, dtype: ElementType): number | bigint | string | undefined {
  if (dtype === 'string') return typeof item === 'string' ? item : undefined;
  const { kind } = DTYPES[dtype];
  const value = typeof item === 'string' ? parseNumber(item) : item;
  if (kind === 'bool') {
    return typeof value === 'boolean' || value === 0 || value === 1 ? Number(value) : undefined;
  }
  if (typeof value !== 'number') return typeof value === 'bigint' ? value : undefined;
  // A large integer with a point or an exponent has been rounded already.
  return kind === 'float' || kind === 'complex' || Number.isSafeInteger(value) ? value : undefined;
}

function describeElement(dtype: ElementType): string {
  if (dtype === 'string') return 'a string';
  const { kind } = DTYPES[dtype];
  if (kind === 'bool') return 'true, false, 0 or 1';
  if (kind === 'float' || kind === 'complex') return 'a number, "NaN", "Infinity" or "-Infinity"';
  return `an integer that fits ${dtype}, in plain digits`;
}

function describeLength(length: number | undefined): string {
  return length === undefined ? 'no array' : `an array of ${length}`;
}
