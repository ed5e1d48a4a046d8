import type { Kernels } from '@tensorport/core';
import { resultsOf } from '../ir/several.js';
import { is, make, type Type, type Value } from '../ir/value.js';

/** What a client takes. */
export interface Support {
  readonly kernels: Kernels;
  /** Whether its programs are steps, which have `gelu`, `mean` and an accurate `erf` of their own. */
  readonly takesSteps: boolean;
}

/** What a composite means, and how a client computes it. `A` is its attributes, and `R` its results. */
export interface Definition<A, R = Value> {
  /** The node in primitives. This is its meaning, to which tests hold every kernel. */
  expand(node: Value, attributes: A, support: Support): R;
  /** The node as the client's kernel, or nothing if the client does not take this node. */
  call(node: Value, attributes: A, support: Support): R | undefined;
  /**
   * The attributes that do the same before a transpose of the first operand, whose axes the result has.
   * Axis `i` of that operand is axis `permutation[i]` of what it is a transpose of.
   */
  untransposed?(attributes: A, permutation: readonly number[]): A | undefined;
}

/** A kind of node with a meaning, which a client may take whole. */
export class Composite<A extends object, R extends Value | readonly Value[] = Value> {
  constructor(readonly definition: Definition<A, R>) {}

  /** A node with one result. */
  make(attributes: A, operands: readonly Value[], { dtype, shape }: Type): Value {
    const { definition } = this;
    return make({ kind: 'composite', definition, attributes }, operands, dtype, shape);
  }

  /** The results of a node that has several. */
  makeSeveral(attributes: A, operands: readonly Value[], results: readonly Type[]): R {
    const { definition } = this;
    return resultsOf(
      { kind: 'composite', definition, attributes, results },
      operands,
    ) as object as R;
  }

  /** The attributes of `value`, if it is such a node. */
  attributesOf(value: Value | undefined): A | undefined {
    const isOwn = is(value, 'composite') && value.operation.definition === this.definition;
    return isOwn ? (value.operation.attributes as A) : undefined;
  }
}

/** The definition of any composite node. */
export function definitionOf(node: Value<'composite'>): Definition<object, Value | Value[]> {
  return node.operation.definition as Definition<object, Value | Value[]>;
}

/** Asks the client whether it takes `node`, and otherwise expands it. */
export function settle(node: Value<'composite'>, support: Support): Value | Value[] {
  const definition = definitionOf(node);
  const { attributes } = node.operation;
  return definition.call(node, attributes, support) ?? definition.expand(node, attributes, support);
}
