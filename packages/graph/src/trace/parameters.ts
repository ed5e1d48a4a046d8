// How a stage's inputs become the facts of a call, and those facts the symbols of a trace.

import type { DType } from '@tensorport/core';
import { DTYPES } from '@tensorport/core/backend';
import type { Frame, Slot } from '../executor/frame.js';
import { optional, stored } from '../ir/container.js';
import type { Dim } from '../ir/dim.js';
import { fromBits, isFew } from '../ir/float-sizes.js';
import { literal, MAX_INTEGERS } from '../ir/literal.js';
import { OpenScope } from '../ir/open-scope.js';
import type { Fact, Scope } from '../ir/scope.js';
import { type Element, isInteger, make, type Value } from '../ir/value.js';

/** An input of a stage. Each `undefined` is a place where calls may differ. */
export interface Parameter {
  readonly name: string;
  /** Keeps apart the stages that would otherwise be shared. */
  readonly dtype?: DType;
  /** Absent if even the rank and the dtype may differ, or it may be a sequence or an optional. */
  readonly shape?: readonly (number | undefined)[];
  /** Present if the trace knows the elements. With `read`, all may differ and the shape may not. */
  readonly elements?: 'read' | readonly (Fact | undefined)[];
}

const DTYPE_CODES = new Map(Object.keys(DTYPES).map((dtype, code) => [dtype, code]));

/** What a call has in each place where calls may differ, in the order that `declare` takes them. */
export function factsOf(parameters: readonly Parameter[], frame: Frame): Fact[] {
  const facts: Fact[] = [];
  const take = (fact: Fact): number => facts.push(fact);
  for (const parameter of parameters) {
    if (!parameter.shape) take(formOf(frame.get(parameter.name)));
    fill(parameter, frame, take, take);
  }
  return facts;
}

/** The value that stands for a parameter in a trace. */
export function declare(parameter: Parameter, frame: Frame, scope: Scope): Value {
  const { name } = parameter;
  const slot = frame.get(name);
  const { dtype } = slot;
  const pin = (fact: Fact): Fact => scope.pin(fact);
  if (!parameter.shape) pin(formOf(slot));
  const takesBits =
    scope instanceof OpenScope &&
    parameter.elements === 'read' &&
    dtype === 'float32' &&
    isFew(slot);
  const forElement = (element: Fact): Element => {
    if (takesBits) return scope.bits(element as number);
    // A long list of symbols would make polynomials as long.
    const isSymbolic = isInteger(dtype) && (slot.elements?.length ?? 0) <= MAX_INTEGERS;
    return isSymbolic ? scope.symbol(element) : pin(element);
  };
  const forSize = parameter.elements ? pin : (size: Fact): Dim => scope.size(size as number);
  const { shape, elements } = fill(parameter, frame, forSize, forElement);
  if (takesBits) return fromBits(shape as number[], elements as Dim[]);
  if (slot.isEmptyOptional) return optional(undefined);
  if (elements) return literal(dtype, shape as number[], elements);
  const value = make({ kind: 'parameter', name }, [], dtype, shape as Dim[]);
  return slot.sequence ? stored(value) : value;
}

/** One number for the dtype, and for the rank or the kind of container. */
function formOf({ dtype, shape, sequence, isEmptyOptional }: Slot): number {
  const kind = isEmptyOptional ? -2 : sequence ? -1 : shape.length;
  return kind * DTYPE_CODES.size + (DTYPE_CODES.get(dtype) as number);
}

function fill(
  { name, shape, elements }: Parameter,
  frame: Frame,
  forSize: (fact: Fact) => Element,
  forElement: (fact: Fact) => Element,
): { shape: Element[]; elements: Element[] | undefined } {
  const slot = frame.get(name);
  const fixed = elements === 'read' ? [] : elements;
  return {
    shape: slot.shape.map((size, axis) => shape?.[axis] ?? forSize(size)),
    elements: fixed && slot.elements?.map((fact, position) => fixed[position] ?? forElement(fact)),
  };
}
