import { DTYPES } from '@tensorport/core/backend';
import type { Elementwise } from '../ir/value.js';
import { normalTail } from './normal-tail.js';
import type { Register, Type, Writer } from './writer.js';

const COMPARISONS: Readonly<Partial<Record<Elementwise, string>>> = {
  equal: 'EQ',
  notEqual: 'NE',
  less: 'LT',
  lessOrEqual: 'LE',
};

/** Unless it is told, XLA compares constant integers as if they had no sign. */
const ORDERS = {
  bool: 'UNSIGNED',
  unsigned: 'UNSIGNED',
  signed: 'SIGNED',
  float: 'FLOAT',
  complex: 'FLOAT',
} as const;

/** The operations that StableHLO calls something else. */
const NAMES: Readonly<Partial<Record<Elementwise, string>>> = {
  erf: 'chlo.erf',
  expm1: 'exponential_minus_one',
  log1p: 'log_plus_one',
  round: 'round_nearest_even',
  shiftLeft: 'shift_left',
  shiftRight: 'shift_right_logical',
};

/** Runtimes disagree on whether a one-bit integer has a sign. */
const ON_BOOLS: Readonly<Partial<Record<Elementwise, string>>> = {
  add: 'or',
  maximum: 'or',
  multiply: 'and',
  minimum: 'and',
};

export function apply(
  writer: Writer,
  name: Elementwise,
  operands: readonly Register[],
  type: Type,
): Register {
  const direction = COMPARISONS[name];
  if (direction) {
    const comparison_direction = `#stablehlo<comparison_direction ${direction}>`;
    const order = ORDERS[DTYPES[(operands[0] as Register).dtype].kind];
    const compare_type = `#stablehlo<comparison_type ${order}>`;
    return writer.write('compare', operands, type, { comparison_direction, compare_type });
  }
  if (name === 'normalTail') return normalTail(writer, operands[0] as Register);
  if (name === 'abs' && DTYPES[type.dtype].kind === 'unsigned') return operands[0] as Register;
  const renamed = (type.dtype === 'bool' ? ON_BOOLS : NAMES)[name];
  return writer.write(renamed ?? name, operands, type);
}
