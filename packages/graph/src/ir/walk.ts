import { isDeepStrictEqual } from 'node:util';
import type { Steps } from '@tensorport/core/backend';
import { make, type Value } from './value.js';

const VALUES_PER_STEP = 256;

/** Everything that `roots` depend on, operands first. It does not look beneath a leaf. */
export function* ancestry(
  roots: readonly Value[],
  isLeaf: (value: Value) => boolean = () => false,
  operandsOf: (value: Value) => readonly Value[] = (value) => value.operands,
): Steps<Value[]> {
  const opened = new Set<Value>();
  const ordered = new Set<Value>();
  // The stack is explicit because a chain of values may be far deeper than the call stack.
  const stack = roots.toReversed();
  for (let visits = 1, value = stack.at(-1); value; visits++, value = stack.at(-1)) {
    if (opened.has(value) || isLeaf(value)) {
      ordered.add(value);
      stack.pop();
    } else {
      opened.add(value);
      for (const operand of operandsOf(value).toReversed()) stack.push(operand);
    }
    if (visits % VALUES_PER_STEP === 0) yield;
  }
  return [...ordered];
}

/** Whether two fixed values, perhaps of different traces, are computed alike from the same weights. */
export function* areAlike(first: Value, second: Value): Steps<boolean> {
  const partners = new Map([[first, second]]);
  // A map's iterator also visits what is added meanwhile.
  for (const [a, b] of partners) {
    if (a === b) continue;
    const own = ({ operation, dtype, shape, operands }: Value): unknown => [
      operation,
      dtype,
      shape,
      operands.length,
    ];
    if (!isDeepStrictEqual(own(a), own(b))) return false;
    for (const [at, operand] of a.operands.entries()) {
      const partner = b.operands[at] as Value;
      if ((partners.get(operand) ?? partner) !== partner) return false;
      partners.set(operand, partner);
    }
    yield;
  }
  return true;
}

/**
 * Offers a replacement for a value whose operands have been replaced already. `isSoleUse` says
 * whether nothing else reads one of those operands.
 */
export type Rule = (value: Value, isSoleUse: (operand: Value) => boolean) => Value | undefined;

/** Applies `rule` to everything that `roots` depend on, and returns the new roots. */
export function* rewrite(roots: readonly Value[], rule: Rule): Steps<Value[]> {
  const values = yield* ancestry(roots);
  const uses = new Map<Value, number>();
  const use = (value: Value, count = 1): unknown => uses.set(value, (uses.get(value) ?? 0) + count);
  for (const root of roots) use(root);
  for (const [position, { operands }] of values.entries()) {
    for (const operand of operands) use(operand);
    if (position % VALUES_PER_STEP === 0) yield;
  }

  const replacements = new Map<Value, Value>();
  const replaced = (value: Value): Value => replacements.get(value) ?? value;
  const isSoleUse = (operand: Value): boolean => uses.get(operand) === 1;
  for (const value of values) {
    const { operation, operands, dtype, shape } = value;
    const isChanged = operands.some((operand) => replacements.has(operand));
    const current = isChanged ? make(operation, operands.map(replaced), dtype, shape) : value;
    const result = rule(current, isSoleUse) ?? current;
    if (result !== value) {
      replacements.set(value, result);
      use(result, uses.get(value));
    }
    yield;
  }
  return roots.map(replaced);
}
