// Exporters take sizes through floats and back, as in `floor(float(height) × scale)`. Where IEEE 754 fixes
// every bit of that arithmetic, the tracer does it itself, and no stage has to end for the result.

import type { DType } from '@tensorport/core';
import { DTYPES, elementCount } from '@tensorport/core/backend';
import { applied, type Dim, type Expression, isNumber } from './dim.js';
import { literal, MAX_FLOATS } from './literal.js';
import { axesFrom, type Elementwise, is, isFloat, make, operand, type Value } from './value.js';

/** How many values one result may come from. */
const MAX_SOURCES = 64;

/** An element, from the sizes that it depends on. It asks for them in the same order every time. */
type Formula = (sizeOf: (size: Expression) => number) => number;

const WORD = new DataView(new ArrayBuffer(4));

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
  const formulas = new FormulaReader().read(value);
  const elements = formulas?.map((formula) => {
    if (!isFloat(dtype)) return ifHeld(dtype, integerOf(formula));
    const { sizes, present } = probe(formula);
    return sizes.length === 0 ? present : undefined;
  });
  const isKnown = elements?.every((element) => element !== undefined);
  return isKnown ? literal(dtype, shape as number[], elements as Dim[]) : value;
}

/** The bits of a few float32 as sizes, if they follow from sizes that the trace may leave open. */
export function bitsIn(value: Value): Dim[] | undefined {
  const formulas = value.dtype === 'float32' ? new FormulaReader().read(value) : undefined;
  const all = formulas?.map((formula) => integerOf((sizeOf) => bitsOf(formula(sizeOf))));
  return all?.every((bits) => bits !== undefined) ? all : undefined;
}

/** The float32 of this shape that have these bits. */
export function fromBits(shape: readonly number[], bits: readonly Dim[]): Value {
  return make({ kind: 'bitcast' }, [literal('int32', shape, bits)], 'float32', shape);
}

/** A float32 as the int32 with the same bits. */
export function bitsOf(float: number): number {
  WORD.setFloat32(0, float);
  return WORD.getInt32(0);
}

export function floatOf(bits: number): number {
  WORD.setInt32(0, bits);
  return WORD.getFloat32(0);
}

/** What a formula depends on, and comes to in the call that is being traced. */
function probe(formula: Formula): { sizes: Expression[]; present: number } {
  const sizes: Expression[] = [];
  const present = formula((size) => {
    sizes.push(size);
    return size.value;
  });
  return { sizes, present };
}

function integerOf(formula: Formula): Dim | undefined {
  return applied(probe(formula).sizes, (values) => {
    let at = 0;
    return formula(() => values[at++] as number);
  });
}

function isWide(dtype: DType): boolean {
  return dtype === 'float32' || dtype === 'float64';
}

/** Whether floats of this shape can be followed. */
export function isFew({ shape }: Pick<Value, 'shape'>): boolean {
  return shape.length <= 1 && shape.every(isNumber) && elementCount(shape) <= MAX_FLOATS;
}

class FormulaReader {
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
      return elements.map((element) => formulaOf(element, dtype));
    }
    const operands: Formula[][] = [];
    for (const source of value.operands) {
      const formulas = this.read(source);
      if (!formulas) return undefined;
      operands.push(formulas);
    }
    return combined(value, operands);
  }
}

function formulaOf(element: Dim, dtype: DType): Formula {
  return isNumber(element) ? rounded(dtype, () => element) : (sizeOf) => sizeOf(element);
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
    case 'bitcast':
      if (operand(value).dtype !== 'int32') return undefined;
      return first.map((bits) => (sizeOf) => floatOf(bits(sizeOf)));
    case 'convert':
      return first.map((formula) => rounded(dtype, formula));
    case 'elementwise': {
      const compute = ARITHMETIC[operation.name];
      if (!compute) return undefined;
      return places.map((at) => {
        const parts = operands.map((formulas) => formulas[at] as Formula);
        return rounded(dtype, (sizeOf) => compute(...(parts.map((part) => part(sizeOf)) as Three)));
      });
    }
    default:
      return undefined;
  }
}

/** A double holds the exact result of these operations on float32 closely enough to round it right. */
function rounded(dtype: DType, formula: Formula): Formula {
  if (dtype === 'float32') return (sizeOf) => Math.fround(formula(sizeOf));
  if (dtype === 'float64') return formula;
  return (sizeOf) => {
    const integer = Math.trunc(formula(sizeOf)) + 0;
    return Number.isSafeInteger(integer) ? integer : Number.NaN;
  };
}
