// What only moves elements gives the same on codes as on the numbers that they stand for.

import { type CodeMapping, DEQUANTIZE } from '../../composites/quantized/codes.js';
import { picksElements } from '../../composites/resize.js';
import { broadcast, reshape, transpose } from '../../ir/layout.js';
import { is, make, operand, type Value } from '../../ir/value.js';

/** How many values one match may look through, which keeps the passes in step with a graph's size. */
export const MOST_LINKS = 24;

/** Real numbers as codes. */
export interface Coded {
  readonly codes: Value;
  readonly mapping: CodeMapping;
}

/** Whether each element of `value` is one of its first operand's. */
export function isMove(value: Value): boolean {
  const { kind } = value.operation;
  return (
    kind === 'reshape' ||
    kind === 'transpose' ||
    kind === 'slice' ||
    kind === 'gather' ||
    kind === 'broadcast' ||
    picksElements(value)
  );
}

/** Moves the elements of `x` as `move` does those of its first operand. */
export function moved(move: Value, x: Value): Value {
  if (is(move, 'reshape')) return reshape(x, move.shape);
  if (is(move, 'transpose')) return transpose(x, move.operation.permutation);
  if (is(move, 'broadcast')) return broadcast(x, move.shape, move.operation.axes);
  return make(move.operation, move.operands.with(0, x), x.dtype, move.shape);
}

/** The codes of a value that has only been moved since it was dequantized. */
export function codesBehind(real: Value, links = MOST_LINKS): Coded | undefined {
  const mapping = DEQUANTIZE.attributesOf(real);
  if (mapping) return { codes: operand(real), mapping };
  const source = links > 0 && isMove(real) ? codesBehind(operand(real), links - 1) : undefined;
  return source && { ...source, codes: moved(real, source.codes) };
}
