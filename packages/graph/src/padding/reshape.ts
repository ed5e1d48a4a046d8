import * as dims from '../ir/dim.js';
import { add, divide, maximum, multiply, subtract } from '../ir/elementwise.js';
import { gather, reshape } from '../ir/layout.js';
import { iota, scalar } from '../ir/literal.js';
import type { Value } from '../ir/value.js';
import { type Padder, resize } from './padder.js';

/** Neighbouring axes of the operand and of the result that hold the same elements. */
interface Group {
  readonly from: dims.Dim[];
  readonly to: dims.Dim[];
}

/**
 * A reshape of padded data. A group whose only padding is on its outermost axis is a prefix on both
 * sides, and costs nothing. Any other is gathered by true flat index.
 */
export function reshapePadded(
  x: Value,
  from: readonly dims.Dim[],
  to: readonly dims.Dim[],
  padder: Padder,
): Value {
  const room = (sizes: readonly dims.Dim[]): dims.Dim => dims.product(sizes.map(padder.capacity));
  const isPrefix = (sizes: readonly dims.Dim[]): boolean =>
    !sizes
      .filter((size) => padder.varies(size) || padder.capacity(size) !== 1)
      .slice(1)
      .some(padder.varies);

  const groups = groupsOf(from, to);
  let flat = reshape(
    x,
    groups.map((group) => room(group.from)),
  );
  for (const [axis, group] of groups.entries()) {
    flat =
      isPrefix(group.from) && isPrefix(group.to)
        ? resize(flat, flat.shape.with(axis, room(group.to)))
        : gather(flat, sourcesOf(group, room(group.to), padder), axis);
  }
  return reshape(flat, to.map(padder.capacity));
}

/** A group ends only where the two sides agree in every call. The trace's sizes guide the search. */
function groupsOf(from: readonly dims.Dim[], to: readonly dims.Dim[]): Group[] {
  const [left, right] = [[...from], [...to]];
  const groups: Group[] = [];
  while (left.length > 0 || right.length > 0) {
    const group = { from: left.splice(0, 1), to: right.splice(0, 1) };
    groups.push(group);
    for (;;) {
      const [a, b] = [dims.product(group.from), dims.product(group.to)];
      if (dims.same(a, b) || left.length + right.length === 0) break;
      const growsLeft =
        left.length > 0 && (right.length === 0 || dims.present(a) <= dims.present(b));
      if (growsLeft) group.from.push(...left.splice(0, 1));
      else group.to.push(...right.splice(0, 1));
    }
  }
  return groups;
}

/** For each place in the result's storage, the place in the operand's that it comes from. */
function sourcesOf({ from, to }: Group, length: dims.Dim, padder: Padder): Value {
  const stored = (sizes: dims.Dim[]): Value[] =>
    sizes.map((size) => scalar('int64', padder.capacity(size)));
  const trueIndex = restride(iota('int64', [length], 0), stored(to), to.map(padder.size));
  return restride(trueIndex, from.map(padder.size), stored(from));
}

/** Turns flat indices in an array of the sizes `from` into those in one of the sizes `to`. */
function restride(flat: Value, from: readonly Value[], to: readonly Value[]): Value {
  let outer = flat;
  let inner = scalar('int64', 0);
  let stride = scalar('int64', 1);
  for (let axis = from.length - 1; axis > 0; axis--) {
    const size = maximum(from[axis] as Value, 1);
    const rest = divide(outer, size);
    inner = add(inner, multiply(subtract(outer, multiply(rest, size)), stride));
    stride = multiply(stride, to[axis] as Value);
    outer = rest;
  }
  return add(inner, multiply(outer, stride));
}
