import { isDeepStrictEqual } from 'node:util';
import { isTurnOver, type Steps } from '@tensorport/core/backend';
import { madeBy, make, type Value } from './value.js';

const VISITS_PER_STEP = 256;
const RULES_PER_STEP = 8;

type OperandsOf = (value: Value) => readonly Value[];

/** Everything that `roots` depend on, operands first. It does not look beneath a leaf. */
export function* ancestry(
  roots: readonly Value[],
  isLeaf?: (value: Value) => boolean,
  operandsOf: OperandsOf = ownOperands,
): Steps<Value[]> {
  const beneath: OperandsOf = isLeaf ? (x) => (isLeaf(x) ? [] : operandsOf(x)) : operandsOf;
  return yield* walk(roots, beneath, new Map());
}

function ownOperands(value: Value): readonly Value[] {
  return value.operands;
}

/** Like `ancestry`. It counts in `uses` how often each value is a root or an operand. */
function* walk(
  roots: readonly Value[],
  operandsOf: OperandsOf,
  uses: Map<Value, number>,
): Steps<Value[]> {
  const ordered: Value[] = [];
  // The stack is explicit because a chain of values may be far deeper than the call stack.
  const stack: Visit[] = [{ value: undefined, operands: roots, at: 0 }];
  for (;;) {
    visitSome(stack, operandsOf, uses, ordered);
    if (stack.length === 0) return ordered;
    yield;
  }
}

interface Visit {
  readonly value: Value | undefined;
  readonly operands: readonly Value[];
  at: number;
}

/** Apart from the generator, which V8 would otherwise take long to optimize. */
function visitSome(
  stack: Visit[],
  operandsOf: OperandsOf,
  uses: Map<Value, number>,
  ordered: Value[],
): void {
  for (let visits = 0; visits < VISITS_PER_STEP && stack.length > 0; visits++) {
    const top = stack[stack.length - 1] as Visit;
    if (top.at < top.operands.length) {
      const value = top.operands[top.at++] as Value;
      const count = uses.get(value) ?? 0;
      uses.set(value, count + 1);
      if (count === 0) stack.push({ value, operands: operandsOf(value), at: 0 });
    } else {
      stack.pop();
      if (top.value) ordered.push(top.value);
    }
  }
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
    if (isTurnOver()) yield;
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
  const uses = new Map<Value, number>();
  const values = yield* walk(roots, ownOperands, uses);
  const replacements = new Map<Value, Value>();
  const isReplaced = (value: Value): boolean => replacements.has(value);
  const replaced = (value: Value): Value => replacements.get(value) ?? value;
  const isSoleUse = (operand: Value): boolean => uses.get(operand) === 1;
  let value: Value;
  const apply = (): Value => {
    const current = value.operands.some(isReplaced)
      ? make(value.operation, value.operands.map(replaced), value.dtype, value.shape)
      : value;
    return rule(current, isSoleUse) ?? current;
  };
  for (let at = 0; at < values.length; at++) {
    value = values[at] as Value;
    const result = madeBy(value.origin, apply);
    if (result !== value) {
      replacements.set(value, result);
      uses.set(result, (uses.get(result) ?? 0) + (uses.get(value) as number));
    }
    if (at % RULES_PER_STEP === 0 && isTurnOver()) yield;
  }
  return roots.map(replaced);
}
