import type { DType, Program } from '@tensorport/core';
import type { StepProgram, StepSize, StepType } from '@tensorport/core/backend';

/** A value of a program that is being written. */
export interface Value extends StepType {
  readonly index: number;
}

/** Writes a program of steps by hand. */
export class Writer {
  readonly #sizeCount: number;
  readonly #parameters: StepType[] = [];
  readonly #steps: object[] = [];
  #valueCount = 0;

  constructor(sizeCount = 0) {
    this.#sizeCount = sizeCount;
    if (sizeCount > 0) this.parameter('int64', [sizeCount]);
  }

  /** All parameters come before the first step. */
  parameter(dtype: DType, shape: readonly StepSize[]): Value {
    this.#parameters.push({ dtype, shape });
    return { dtype, shape, index: this.#valueCount++ };
  }

  /** Its result is like its first operand, but for what `type` says. */
  step(attributes: object, operands: readonly Value[], type: Partial<StepType> = {}): Value {
    const { dtype, shape } = { ...operands[0], ...type } as StepType;
    const indices = operands.map(({ index }) => index);
    this.#steps.push({ ...attributes, operands: indices, results: [{ dtype, shape }] });
    return { dtype, shape, index: this.#valueCount++ };
  }

  apply(name: string, ...operands: Value[]): Value {
    return this.step({ kind: 'elementwise', name }, operands);
  }

  /** `x` repeated along new first axes. */
  repeat(x: Value, ...sizes: StepSize[]): Value {
    const axes = x.shape.map((_, axis) => sizes.length + axis);
    return this.step({ kind: 'broadcast', axes }, [x], { shape: [...sizes, ...x.shape] });
  }

  /** The sum along the last axis. */
  sum(x: Value): Value {
    const attributes = { kind: 'reduce', reducer: 'add', axes: [x.shape.length - 1] };
    return this.step(attributes, [x], { shape: x.shape.slice(0, -1) });
  }

  tree(...outputs: Value[]): StepProgram {
    return {
      sizeCount: this.#sizeCount,
      parameters: this.#parameters,
      steps: this.#steps as StepProgram['steps'],
      outputs: outputs.map(({ index }) => index),
    };
  }

  program(...outputs: Value[]): Program {
    return programOf(this.tree(...outputs));
  }
}

export function programOf(tree: unknown): Program {
  return { format: 'steps', source: JSON.stringify(tree) };
}
