// Replaces the functions that IREE approximates badly, or gets wrong in their corners.

import type { IreeDriver } from '../../api.js';
import { Block, type Value } from '../block.js';
import { operationOn, signatureOn } from '../generic-form.js';
import { saturate } from './conversion.js';
import { expm1, log1p } from './near-zero.js';
import { cubeRoot, exponential, floatPower, integerPower } from './power.js';
import { remainder } from './remainder.js';
import { formatOf, Scalars } from './scalars.js';
import { atan2, cosine, sine, tangent } from './trigonometry.js';

type Formula = (scalars: Scalars, a: Value, b: Value) => Value;
type Formulas = Readonly<Record<string, Formula>>;

const CONVERT = 'stablehlo.convert';

const FOR_INTEGERS: Formulas = { 'stablehlo.power': integerPower };

const FOR_FLOATS: Formulas = { 'stablehlo.power': floatPower, 'stablehlo.cbrt': cubeRoot };

/** Narrower floats are computed as these. */
const FOR_FLOAT32: Formulas = {
  ...FOR_FLOATS,
  'stablehlo.sine': sine,
  'stablehlo.cosine': cosine,
  'stablehlo.tan': tangent,
  'stablehlo.atan2': atan2,
};

/** The other functions of a float64 come from the C library. */
const FOR_FLOAT64: Formulas = {
  ...FOR_FLOATS,
  'stablehlo.exponential_minus_one': (scalars, x) =>
    expm1(scalars, x, scalars.apply('exponential', x)),
  'stablehlo.log_plus_one': log1p,
};

/** A Vulkan driver may simplify and regroup IREE's formulas, and its remainder is a rounded one. */
const FOR_VULKAN: Formulas = {
  'stablehlo.exponential': exponential,
  'stablehlo.exponential_minus_one': (scalars, x) => expm1(scalars, x, exponential(scalars, x)),
  'stablehlo.log_plus_one': log1p,
  'stablehlo.logistic': (scalars, x) =>
    scalars.divide(1, scalars.add(exponential(scalars, scalars.apply('negate', x)), 1)),
  'stablehlo.remainder': remainder,
};

/** The program, with every such function right to a few units in the last place. */
export function withExactFunctions(program: readonly string[], driver: IreeDriver): string[] {
  return program.map((line, at) => {
    const operation = operationOn(line);
    if (!operation || !REPLACED.has(operation.name)) return line;
    const types = signatureOn(line);
    const operands = types.operands.map((type, position) => ({
      ...type,
      name: operation.operands[position] as string,
    }));
    const [from = '', to = ''] = [types.operands[0]?.element, types.results[0]?.element];
    const formula = formulasFor(from, to, driver)[operation.name];
    if (!formula) return line;
    const block = new Block(`function${at}`);
    const result = block.map(operands, (body, elements) => compute(body, formula, elements, to));
    block.alias(operation.results, [result]);
    return block.lines.join('\n');
  });
}

const REPLACED = new Set([
  CONVERT,
  ...Object.keys({ ...FOR_FLOAT32, ...FOR_FLOAT64, ...FOR_VULKAN }),
]);

const isFloat = (element: string): boolean => /^b?f\d/.test(element);

function formulasFor(element: string, result: string, driver: IreeDriver): Formulas {
  if (!isFloat(element)) return /^u?i\d/.test(element) ? FOR_INTEGERS : {};
  if (/^u?i(?!1$)/.test(result)) return { [CONVERT]: (scalars, x) => saturate(scalars, x, result) };
  const everywhere = element === 'f64' ? FOR_FLOAT64 : FOR_FLOAT32;
  return driver === 'vulkan' ? { ...everywhere, ...FOR_VULKAN } : everywhere;
}

function compute(
  block: Block,
  formula: Formula,
  operands: readonly Value[],
  result: string,
): Value {
  const scalars = new Scalars(block);
  const [a, b] = operands.map((x) =>
    isFloat(x.element) ? scalars.convert(x, formatOf(x).element) : x,
  ) as [Value, Value];
  return scalars.convert(formula(scalars, a, b), result);
}
