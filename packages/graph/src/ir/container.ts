// Sequences and optionals. Only the tracer sees them: it knows their items, and programs get those.

import type { DType } from '@tensorport/core';
import { badFile, tooMuch } from '../errors.js';
import { is, make, type Value } from './value.js';

const MAX_ITEMS = 4096;

export function checkItemCount(count: number): void {
  if (count > MAX_ITEMS) throw tooMuch(`a sequence can have ${MAX_ITEMS} items, not ${count}`);
}

export function sequence(dtype: DType, items: readonly Value[]): Value {
  checkItemCount(items.length);
  const other = items.find((item) => item.dtype !== dtype || is(item, 'container'));
  if (other) throw badFile(`a sequence of ${dtype} can hold only tensors of that type`);
  return make({ kind: 'container', form: 'sequence' }, items, dtype, [items.length]);
}

export function optional(content: Value | undefined): Value {
  if (contentOf(content) !== content) throw badFile('an optional cannot hold an optional');
  const items = content ? [content] : [];
  return make({ kind: 'container', form: 'optional' }, items, content?.dtype ?? 'bool', []);
}

export function itemsOf(value: Value): readonly Value[] {
  if (is(value, 'container') && value.operation.form === 'sequence') return value.operands;
  throw badFile('it needs a sequence where it has none');
}

/** What an optional holds. Any other value stands for itself. */
export function contentOf(value: Value | undefined): Value | undefined {
  return is(value, 'container') && value.operation.form === 'optional' ? value.operands[0] : value;
}
