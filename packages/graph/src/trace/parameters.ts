// How a stage's inputs become the facts of a call, and those facts the symbols of a trace.

import type { Frame } from '../executor/frame.js';
import type { Dim } from '../ir/dim.js';
import { literal } from '../ir/literal.js';
import type { Fact, Scope } from '../ir/scope.js';
import { type Element, isInteger, make, type Value } from '../ir/value.js';

/** An input of a stage. Each `undefined` is a place where calls may differ. */
export interface Parameter {
  readonly name: string;
  /** Absent if even the rank may differ. */
  readonly shape?: readonly (number | undefined)[];
  /** Present if the trace knows the elements. With `read`, all may differ and the shape may not. */
  readonly elements?: 'read' | readonly (Fact | undefined)[];
}

/** What a call has in each place where calls may differ, in the order that `declare` takes them. */
export function factsOf(parameters: readonly Parameter[], frame: Frame): Fact[] {
  const facts: Fact[] = [];
  const take = (fact: Fact): number => facts.push(fact);
  for (const parameter of parameters) {
    if (!parameter.shape) take(frame.get(parameter.name).shape.length);
    fill(parameter, frame, take, take);
  }
  return facts;
}

/** The value that stands for a parameter in a trace. */
export function declare(parameter: Parameter, frame: Frame, scope: Scope): Value {
  const { name } = parameter;
  const { dtype } = frame.get(name);
  const pin = (fact: Fact): Fact => scope.pin(fact);
  const symbol = (fact: Fact): Element => scope.symbol(fact);
  if (!parameter.shape) pin(frame.get(name).shape.length);
  const { shape, elements } = fill(
    parameter,
    frame,
    parameter.elements ? pin : symbol,
    isInteger(dtype) ? symbol : pin,
  );
  if (elements) return literal(dtype, shape as number[], elements);
  return make({ kind: 'parameter', name }, [], dtype, shape as Dim[]);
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
