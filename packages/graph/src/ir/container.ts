// Sequences and optionals. No program sees one: either the tracer knows its items, and programs get
// those, or it is stored in the executor's frame.

import type { DType } from '@tensorport/core';
import { badFile } from '../errors.js';
import { is, make, type Value } from './value.js';

/** The tracer keeps track of no more items of a sequence than this. */
export const MAX_KNOWN_ITEMS = 8192;

export function checkItem(dtype: DType, item: Value): void {
  if (item.dtype === dtype && !is(item, 'container')) return;
  throw badFile(`a sequence of ${dtype} can hold only tensors of that type`);
}

export function sequence(dtype: DType, items: readonly Value[]): Value {
  for (const item of items) checkItem(dtype, item);
  return make({ kind: 'container', form: 'sequence' }, items, dtype, [items.length]);
}

/** The sequence that the frame has under the name of `parameter`. */
export function stored(parameter: Value): Value {
  return make({ kind: 'container', form: 'stored' }, [parameter], parameter.dtype, []);
}

export function optional(content: Value | undefined): Value {
  if (contentOf(content) !== content) throw badFile('an optional cannot hold an optional');
  const items = content ? [content] : [];
  return make({ kind: 'container', form: 'optional' }, items, content?.dtype ?? 'bool', []);
}

/** The items of a sequence, unless it is stored. */
export function itemsOf(value: Value): readonly Value[] | undefined {
  if (!is(value, 'container') || value.operation.form === 'optional') {
    throw badFile('it needs a sequence where it has none');
  }
  return value.operation.form === 'sequence' ? value.operands : undefined;
}

/** What an optional holds. Any other value stands for itself. */
export function contentOf(value: Value | undefined): Value | undefined {
  return is(value, 'container') && value.operation.form === 'optional' ? value.operands[0] : value;
}
