// Any function of one tensor's codes that ends in codes is a table of 256.

import { definitionOf } from '../../composites/composite.js';
import { DEQUANTIZE, LOOK_UP, QUANTIZE } from '../../composites/quantized/codes.js';
import { CODE_LAYER } from '../../composites/quantized/layer.js';
import { CODE_PAIRS } from '../../composites/quantized/pairs.js';
import { broadcast, reshape } from '../../ir/layout.js';
import { constant } from '../../ir/literal.js';
import { is, madeBy, make, operand, type Value } from '../../ir/value.js';
import type { Rule } from '../../ir/walk.js';

/** How many values a table may come from. */
const MOST_VALUES = 64;

/** As a weight, so that what is made of it is computed once. */
const EVERY_CODE = constant({
  dtype: 'uint8',
  shape: [256],
  bytes: Uint8Array.from({ length: 256 }, (_, code) => code),
});

/** Uint8 as a look-up, if each of its elements follows from that of one other tensor of codes. */
export function tabulated(codes: Value): Value | undefined {
  const { shape } = EVERY_CODE;
  const tables = new Map<Value, Value>();
  let source: Value | undefined;
  let visits = 0;

  const ofCodes = (value: Value): Value | undefined => {
    if (value.isFixed || is(value, 'broadcast')) return ofNumber(value);
    const isLookUp = LOOK_UP.attributesOf(value);
    const own = isLookUp ? operand(value) : value;
    source ??= own;
    if (own !== source) return undefined;
    return isLookUp ? operand(value, 1) : EVERY_CODE;
  };
  const ofNumber = (value: Value): Value | undefined => {
    const number = is(value, 'broadcast') ? operand(value) : value;
    const isOne = number.isFixed && number.shape.every((size) => size === 1);
    return isOne ? broadcast(reshape(number, []), shape) : undefined;
  };
  const ofAny = (value: Value): Value | undefined => {
    const known = tables.get(value);
    if (known) return known;
    if (value.isFixed || !isByElement(value)) return ofNumber(value);
    if (++visits > MOST_VALUES) return undefined;
    const takesCodes = DEQUANTIZE.attributesOf(value) ?? CODE_PAIRS.attributesOf(value);
    const operands: Value[] = [];
    for (const x of value.operands) {
      const table = (takesCodes ? ofCodes : ofAny)(x);
      if (!table) return undefined;
      operands.push(table);
    }
    const table = make(value.operation, operands, value.dtype, shape);
    tables.set(value, table);
    return table;
  };

  const table = ofAny(codes);
  return table && source && LOOK_UP.make({}, [source, table], codes);
}

function isByElement(value: Value): boolean {
  if (!is(value, 'composite')) {
    return is(value, 'elementwise') || is(value, 'convert') || is(value, 'bitcast');
  }
  if (CODE_PAIRS.attributesOf(value)) return true;
  // What has one operand, and does the same in every layout, takes its elements one by one.
  const { attributes } = value.operation;
  const reversal = value.shape.map((_, axis) => value.shape.length - 1 - axis);
  const turned = value.operands.length === 1 && definitionOf(value).untransposed;
  return !!turned && turned(attributes, reversal) === attributes;
}

/** Has the step that makes codes look them up too, if nothing else reads them. */
export const drawTables: Rule = (value, isSoleUse) => {
  if (!LOOK_UP.attributesOf(value) || !isSoleUse(operand(value))) return undefined;
  const [source, table] = value.operands as [Value, Value];
  const hasRoom =
    (CODE_LAYER.attributesOf(source) && source.operands.length === 4) ||
    (CODE_PAIRS.attributesOf(source) && source.operands.length === 2) ||
    (QUANTIZE.attributesOf(source) && source.operands.length === 1);
  if (!hasRoom) return undefined;
  const { operation, operands, dtype, shape } = source;
  return madeBy(source.origin, () => make(operation, [...operands, table], dtype, shape));
};
