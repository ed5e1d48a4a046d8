// Values as a program in the format `steps`.

import {
  isTurnOver,
  type Step,
  type StepFunction,
  type StepSize,
  type Steps,
  type StepType,
} from '@tensorport/core/backend';
import { type Dim, type Expression, isExpression, isNumber } from '../ir/dim.js';
import { type Element, is, type KernelCall, operand, type Type, type Value } from '../ir/value.js';
import { ancestry } from '../ir/walk.js';

const STEPS_PER_PIECE = 32;

/** A step that is being written. */
type Draft = { operands: readonly number[]; results: readonly StepType[]; label?: string };

/** A `StepProgram` as JSON. If it has `sizes`, it takes their values before its other inputs. */
export interface StepSource {
  readonly source: string;
  readonly sizes: readonly Dim[];
}

/** The program that computes `outputs` from `inputs`, at any sizes. With no labels, like computations have one text. */
export function* writeSteps(
  inputs: readonly Value[],
  outputs: readonly Value[],
  { isLabelled = false } = {},
): Steps<StepSource> {
  const writer = new StepWriter(isLabelled);
  const body = yield* writer.write(inputs, outputs);
  const sizeCount = writer.sizes.size;
  // The sizes are known only by now, so the values are numbered without them.
  const shift = (value: number): number => value + Math.sign(sizeCount);
  const steps: string[] = [];
  for (let at = 0; at < body.steps.length; at += STEPS_PER_PIECE) {
    const piece = body.steps.slice(at, at + STEPS_PER_PIECE) as Draft[];
    if (sizeCount > 0) for (const step of piece) step.operands = step.operands.map(shift);
    steps.push(JSON.stringify(piece).slice(1, -1));
    if (isTurnOver()) yield;
  }
  const vector = sizeCount > 0 ? [{ dtype: 'int64', shape: [sizeCount] }] : [];
  const head = JSON.stringify({
    sizeCount,
    parameters: [...vector, ...body.parameters],
    outputs: body.outputs.map(shift),
  });
  const source = `${head.slice(0, -1)},"steps":[${steps.join()}]}`;
  return { source, sizes: [...writer.sizes.keys()] };
}

class StepWriter {
  /** The place of each in the program's vector of sizes. */
  readonly sizes = new Map<Expression, StepSize>();

  constructor(readonly isLabelled: boolean) {}

  *write(inputs: readonly Value[], outputs: readonly Value[]): Steps<StepFunction> {
    const numbers = new Map(inputs.map((input, at) => [input, at]));
    const numberOf = (value: Value): number => numbers.get(value) as number;
    const steps: Step[] = [];
    let count = inputs.length;
    for (const value of yield* ancestry(outputs, (value) => numbers.has(value), operandsOf)) {
      if (numbers.has(value)) continue;
      if (is(value, 'result')) {
        numbers.set(value, numberOf(operand(value)) + value.operation.index);
        continue;
      }
      const step = (
        is(value, 'scan') ? yield* this.#scan(value) : this.#attributesOf(value)
      ) as Draft;
      step.operands = operandsOf(value).map(numberOf);
      step.results = ((is(value, 'kernel') && value.operation.results) || [value]).map(
        this.#typeOf,
      );
      if (this.isLabelled) step.label = value.origin?.label;
      numbers.set(value, count);
      count += step.results.length;
      steps.push(step as Step);
      if (isTurnOver()) yield;
    }
    return { parameters: inputs.map(this.#typeOf), steps, outputs: outputs.map(numberOf) };
  }

  #attributesOf({ operation }: Value): object {
    if (operation.kind === 'elementwise') return { kind: 'elementwise', name: operation.name };
    if (operation.kind === 'literal') {
      return { kind: 'literal', elements: operation.elements.map(this.#element) };
    }
    if (operation.kind === 'kernel') {
      const attributes = mapValues(operation.attributes, this.#kernelAttribute);
      return {
        kind: 'kernel',
        target: operation.target,
        attributes,
      };
    }
    return mapValues(operation, this.#field);
  }

  readonly #field = (field: unknown): unknown => {
    if (Array.isArray(field)) return field.map(this.#field);
    return isExpression(field) ? this.#size(field) : field;
  };

  *#scan(value: Value<'scan'>): Steps<object> {
    const { parameters, output } = value.operation.body;
    return { kind: 'scan', body: yield* this.write(parameters, [output]) };
  }

  readonly #typeOf = ({ dtype, shape }: Type): StepType => ({
    dtype,
    shape: shape.map(this.#size),
  });

  readonly #size = (dim: Dim): StepSize => {
    if (isNumber(dim)) return dim;
    const size = this.sizes.get(dim) ?? { at: this.sizes.size };
    this.sizes.set(dim, size);
    return size;
  };

  readonly #element = (element: Element): StepSize | string => {
    if (typeof element === 'object') return this.#size(element);
    if (Object.is(element, -0)) return '-0';
    return isNumber(element) && Number.isFinite(element) ? element : `${element}`;
  };

  readonly #kernelAttribute = (value: KernelCall['attributes'][string]): unknown => {
    if (typeof value === 'boolean' || typeof value === 'string') return value;
    if (typeof value === 'number') return this.#element(value);
    return 'int32' in value ? value.int32 : value.map(this.#element);
  };
}

/** Nothing is padded, so a kernel needs no marks for the valid positions. */
function operandsOf({ operation, operands }: Value): readonly Value[] {
  if (operation.kind !== 'kernel') return operands;
  return operands.filter((_, at) => operation.roles[at] !== 'valid');
}

function mapValues<T>(
  record: Readonly<Record<string, T>> | object,
  map: (value: T) => unknown,
): object {
  const mapped: Record<string, unknown> = {};
  for (const key in record) mapped[key] = map((record as Record<string, T>)[key] as T);
  return mapped;
}
