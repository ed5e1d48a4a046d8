import type { Executable } from '@tensorport/core';
import { quote } from '../errors.js';
import type { Dim, Expression } from '../ir/dim.js';
import { admits, type Conditions, Sizes } from '../ir/scope.js';
import type { Check } from '../ir/value.js';
import type { Call } from '../model/source.js';
import { Variant } from '../padding/variant.js';
import { factsOf, type Parameter } from '../trace/parameters.js';
import { formulaReader } from './formulas.js';
import type { SavedVariant } from './header.js';

/** A saved variant, as far as the header describes it: the calls that it serves, and how. */
export class Coverage {
  readonly checks: readonly Check[];
  readonly #parameters: readonly Parameter[];
  readonly #conditions: Conditions;
  readonly #runtimeSizes: readonly Dim[];
  readonly #outputShapes: readonly (readonly Dim[])[];

  constructor(readonly saved: SavedVariant) {
    const read = formulaReader(saved.factors);
    const { checks = [], runtimeSizes = [], outputShapes = [] } = saved.program ?? {};
    this.#parameters = saved.parameters.map(({ name, shape, isFlag }) => ({
      name,
      shape: shape.map((size) => size ?? undefined),
      ...(isFlag && { elements: 'read' as const }),
    }));
    this.#conditions = {
      pins: new Map(saved.pins),
      guards: saved.guards.map(({ size, ...test }) => ({
        expression: read(size) as Expression,
        ...test,
      })),
    };
    this.checks = checks.map(({ low, high, problem }) => ({
      low: read(low),
      high: read(high),
      problem,
    }));
    this.#runtimeSizes = runtimeSizes.map(read);
    this.#outputShapes = outputShapes.map((shape) => shape.map(read));
  }

  /** The call's sizes, if it is served. */
  match(call: Call): Sizes | undefined {
    if (!this.hasSameAxes(call)) return undefined;
    const sizes = new Sizes(factsOf(this.#parameters, call.frame));
    return admits(this.#conditions, sizes) ? sizes : undefined;
  }

  /** Whether no size of the call is larger than those that were saved. */
  covers(call: Call): boolean {
    const isWithin = ({ name, largest }: SavedVariant['parameters'][number]): boolean =>
      call.frame.get(name).shape.every((size, axis) => size <= (largest[axis] as number));
    return this.hasSameAxes(call) && this.saved.parameters.every(isWithin);
  }

  /** Takes over `executable`. */
  variantOf(executable: Executable): Variant {
    return new Variant(executable, this.#runtimeSizes, this.#outputShapes);
  }

  /** The sizes that it takes, such as `"x" [1 to 8, 3]`. */
  describe(isExact: boolean): string {
    const inputs = this.saved.parameters.map(({ name, shape, largest }) => {
      const axes = largest.map((size, axis) =>
        shape[axis] === null && size > 1 && !isExact ? `1 to ${size}` : size,
      );
      return `${quote(name)} [${axes.join(', ')}]`;
    });
    return inputs.join(', ');
  }

  hasSameAxes({ inputs, frame }: Call): boolean {
    const { parameters } = this.saved;
    return (
      inputs.length === parameters.length &&
      parameters.every(({ name, shape }) => frame.get(name)?.shape.length === shape.length)
    );
  }
}
