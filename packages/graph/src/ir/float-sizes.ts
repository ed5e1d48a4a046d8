// Exporters take sizes through floats and back, as in `floor(float(height) × scale)`. Where IEEE 754 fixes
// every bit of that arithmetic, the tracer does it itself, and no stage has to end for the result.

import type { DType } from '@tensorport/core';
import { DTYPES, elementCount } from '@tensorport/core/backend';
import { type Dim, type Expression, isNumber } from './dim.js';
import { literal, MAX_FLOATS } from './literal.js';
import { axesFrom, type Elementwise, is, isFloat, type Value } from './value.js';

/** How many values one result may come from. */
const MAX_SOURCES = 64;

/** An element, from the values of the sizes that it depends on. */
type Formula = (sizes: readonly number[]) => number;

type Three = [number, number, number];

const ARITHMETIC: Partial<Record<Elementwise, (...operands: Three) => number>> = {
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  divide: (a, b) => a / b,
  remainder: (a, b) => a % b,
  maximum: (a, b) => Math.max(a, b),
  minimum: (a, b) => Math.min(a, b),
  negate: (a) => -a,
  abs: Math.abs,
  sqrt: Math.sqrt,
  floor: Math.floor,
  ceil: Math.ceil,
  round: (a) => (Math.abs(a % 1) === 0.5 ? 2 * Math.round(a / 2) : Math.round(a)),
  equal: (a, b) => Number(a === b),
  notEqual: (a, b) => Number(a !== b),
  less: (a, b) => Number(a < b),
  lessOrEqual: (a, b) => Number(a <= b),
  select: (condition, a, b) => (condition ? a : b),
};

/**
 * `value` as a literal, if it is a few floats that follow from numbers, or a few integers that follow from
 * floats of sizes. `ifHeld` gives an integer back if the dtype holds it.
 */
export function foldFloats(
  value: Value,
  ifHeld: (dtype: DType, integer: Dim | undefined) => Dim | undefined,
): Value {
  const { dtype, shape, operands } = value;
  const isReal = DTYPES[dtype].kind !== 'complex';
  if (!isFew(value) || !isReal || !isWide((operands.at(-1) as Value).dtype)) return value;
  const reader = new FormulaReader();
  const formulas = reader.read(value);
  const { sizes } = reader;
  if (!formulas || (isFloat(dtype) && sizes.length > 0)) return value;
  const elements = formulas.map((formula) => {
    if (isFloat(dtype)) return formula([]);
    const integer = sizes[0] ? sizes[0].scope.open?.applied(sizes, formula) : formula([]);
    return Number.isNaN(integer) ? undefined : ifHeld(dtype, integer);
  });
  return elements.every((x) => x !== undefined)
    ? literal(dtype, shape as number[], elements)
    : value;
}

function isWide(dtype: DType): boolean {
  return dtype === 'float32' || dtype === 'float64';
}

function isFew({ shape }: Value): boolean {
  return shape.length <= 1 && shape.every(isNumber) && elementCount(shape) <= MAX_FLOATS;
}

class FormulaReader {
  readonly sizes: Expression[] = [];
  #sources = 0;

  /** A formula for each element, if each has one. An integer beneath is a literal, or else data. */
  read(value: Value): Formula[] | undefined {
    const { dtype, operation } = value;
    const isLeafOrRoot = is(value, 'literal') || this.#sources === 0;
    const isComputable = isFloat(dtype) ? isWide(dtype) : isLeafOrRoot;
    if (!isFew(value) || !isComputable || ++this.#sources > MAX_SOURCES) return undefined;
    if (operation.kind === 'literal') {
      const elements = operation.elements.filter((element) => typeof element !== 'bigint');
      if (elements.length < operation.elements.length) return undefined;
      return elements.map((element) => this.#formulaOf(element, dtype));
    }
    const operands: Formula[][] = [];
    for (const source of value.operands) {
      const formulas = this.read(source);
      if (!formulas) return undefined;
      operands.push(formulas);
    }
    return combined(value, operands);
  }

  #formulaOf(element: Dim, dtype: DType): Formula {
    if (isNumber(element)) return rounded(dtype, () => element);
    const at = this.sizes.push(element) - 1;
    return (sizes) => sizes[at] as number;
  }
}

function combined(value: Value, operands: readonly Formula[][]): Formula[] | undefined {
  const { operation, dtype, shape } = value;
  const [first = []] = operands;
  const places = axesFrom(0, elementCount(shape as number[]));
  switch (operation.kind) {
    case 'reshape':
    case 'concat':
      return operands.flat();
    case 'broadcast':
      return places.map((at) => first[at % first.length] as Formula);
    case 'slice': {
      const [[start], [step = 1]] = [operation.starts, operation.steps];
      return isNumber(start) ? places.map((at) => first[start + at * step] as Formula) : undefined;
    }
    case 'convert':
      return first.map((formula) => rounded(dtype, formula));
    case 'elementwise': {
      const compute = ARITHMETIC[operation.name];
      if (!compute) return undefined;
      return places.map((at) => {
        const parts = operands.map((formulas) => formulas[at] as Formula);
        return rounded(dtype, (sizes) => compute(...(parts.map((part) => part(sizes)) as Three)));
      });
    }
    default:
      return undefined;
  }
}

/** A double holds the exact result of these operations on float32 closely enough to round it right. */
function rounded(dtype: DType, formula: Formula): Formula {
  if (dtype === 'float32') return (sizes) => Math.fround(formula(sizes));
  if (dtype === 'float64') return formula;
  return (sizes) => {
    const integer = Math.trunc(formula(sizes)) + 0;
    return Number.isSafeInteger(integer) ? integer : Number.NaN;
  };
}
