// A checksum shows only that a header is as it was written. This shows that it makes sense.

import type { DType } from '@tensorport/core';
import { byteLengthOf, DTYPES, elementCount, isSize, MAX_RANK } from '@tensorport/core/backend';
import { RANDOM_KEY } from '../executor/random-keys.js';
import { MAX_QUOTIENT_DEPTH } from '../ir/scope.js';
import type { Extent, Header, SavedProgram, SavedVariant, SavedWeight } from './header.js';

/** Each flag doubles the calls that a set of shapes stands for. */
export const MAX_FLAGS = 4;

type Test = (value: unknown) => boolean;

const text: Test = (value) => typeof value === 'string';
const truth: Test = (value) => typeof value === 'boolean';
const absent: Test = (value) => value === undefined;
const dtype: Test = (value) => text(value) && Object.hasOwn(DTYPES, value as DType);

function either(a: Test, b: Test): Test {
  return (value) => a(value) || b(value);
}

function listOf(test: Test, most = Number.POSITIVE_INFINITY): Test {
  return (value) => Array.isArray(value) && value.length <= most && value.every(test);
}

function record(fields: Readonly<Record<string, Test>>): Test {
  const tests = Object.entries(fields);
  return (value) =>
    value instanceof Object && tests.every(([key, test]) => test(Reflect.get(value, key)));
}

function indexBelow(count: number): Test {
  return (value) => isSize(value) && value < count;
}

/** Whether `value` has the form of a header, and all that it refers to is there. */
export function isHeader(value: unknown, alignment: number): value is Header {
  const { bodyLength, signature, weights, variants } = (value ?? {}) as Header;
  const isInside = (part: unknown): boolean => {
    const { byteOffset, byteLength } = (part ?? {}) as Extent;
    const isAligned = isSize(byteOffset) && byteOffset % alignment === 0;
    return isAligned && isSize(byteLength) && byteOffset + byteLength <= bodyLength;
  };
  const isFilled = ({ dtype, shape, byteLength }: SavedWeight): boolean =>
    byteLength === byteLengthOf(dtype, elementCount(shape));
  const ports = listOf(
    record({ name: text, dtype, shape: either(absent, listOf(either(isSize, text), MAX_RANK)) }),
  );
  const isPart = record({ location: text, offset: isSize });
  const isSource = record({
    format: text,
    parts: listOf((part) => isInside(part) && isPart(part)),
    precision: (name) => name === 'float32' || name === 'bfloat16',
  });
  const source: Test = (given) => isInside(given) && isSource(given);
  const hasForm = record({
    backend: text,
    bodyLength: isSize,
    exact: either(absent, truth),
    signature: record({ inputs: ports, outputs: ports, optional: listOf(text) }),
    weights: listOf(record({ dtype, shape: listOf(isSize, MAX_RANK) })),
    source: either(absent, source),
    variants: listOf(record({ factors: listOf(record({})), parameters: listOf(record({})) })),
  });
  return (
    hasForm(value) &&
    weights.every((weight) => isInside(weight) && isFilled(weight)) &&
    variants.every((variant) => isVariant(variant, isInside, weights.length)) &&
    variants.every((variant) => givesAll(variant, signature.outputs))
  );
}

function isVariant(variant: SavedVariant, isInside: Test, weightCount: number): boolean {
  const { factors, parameters } = variant;
  const names = new Set<unknown>(parameters.map(({ name }) => name));
  const input: Test = (name) => names.has(name);
  const formula = formulaOver(factors.length);
  const program: Record<keyof SavedProgram, Test> = {
    executable: isInside,
    inputs: listOf(either(input, (name) => name === RANDOM_KEY.name)),
    runtimeSizes: listOf(formula),
    constants: listOf(indexBelow(weightCount)),
    outputs: listOf(text),
    outputShapes: listOf(listOf(formula, MAX_RANK)),
    checks: listOf(record({ low: formula, high: formula, problem: text })),
  };
  const parameter = record({
    name: text,
    shape: listOf((size) => size === null || isSize(size), MAX_RANK),
    largest: listOf(isSize, MAX_RANK),
    isFlag: either(absent, truth),
  });
  const sign: Test = (value) => value === -1 || value === 0;
  const hasForm = record({
    parameters: listOf(parameter),
    pins: listOf(record({ 0: isSize, 1: isSize })),
    guards: listOf(record({ size: formula, sign, holds: truth })),
    renamed: listOf(record({ 0: text, 1: input })),
    program: either(absent, record(program)),
  });
  const flags = parameters.filter(({ isFlag }) => isFlag);
  return hasForm(variant) && flags.length <= MAX_FLAGS && areFactors(factors);
}

function formulaOver(factorCount: number): Test {
  const factors = listOf(indexBelow(factorCount));
  const term: Test = (value) =>
    Array.isArray(value) && Number.isFinite(value[0]) && factors(value.slice(1));
  return either(Number.isFinite, listOf(term));
}

/** A quotient is made of earlier factors, so none can lead back to itself. */
function areFactors(factors: SavedVariant['factors']): boolean {
  const depths: number[] = [];
  return factors.every((factor, position) => {
    let depth = 0;
    if (!('fact' in factor)) {
      const formulas = [factor.dividend, factor.divisor];
      if (!formulas.every(formulaOver(position))) return false;
      const terms = formulas.flatMap((formula) => (typeof formula === 'number' ? [] : formula));
      for (const part of terms.flatMap((term) => term.slice(1))) {
        depth = Math.max(depth, (depths[part] as number) + 1);
      }
    }
    depths.push(depth);
    return 'fact' in factor ? isSize(factor.fact) : depth <= MAX_QUOTIENT_DEPTH;
  });
}

function givesAll(
  { program, renamed }: SavedVariant,
  outputs: readonly { name: string }[],
): boolean {
  const given = new Set([...(program?.outputs ?? []), ...renamed.map((pair) => pair[0])]);
  const hasShapes = !program || program.outputShapes.length >= program.outputs.length;
  return hasShapes && outputs.every(({ name }) => given.has(name));
}
