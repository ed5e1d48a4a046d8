import type { TensorSpec } from '@tensorport/core';
import type { StepFunction, StepType } from '@tensorport/core/backend';

/** What a program takes and gives. */
export interface Signature {
  readonly parameters: readonly TensorSpec[];
  readonly outputs: readonly TensorSpec[];
}

/** Each open axis has a name of its own, since the addon holds them all to the run's sizes. */
export function signatureOf({ parameters, steps, outputs }: StepFunction): Signature {
  const types = [...parameters];
  for (const { results } of steps) for (const type of results) types.push(type);
  return {
    parameters: parameters.map((type, at) => specOf(type, `input${at}`)),
    outputs: outputs.map((value, at) => specOf(types[value] as StepType, `output${at}`)),
  };
}

function specOf({ dtype, shape }: StepType, name: string): TensorSpec {
  const sizes = shape.map((size, axis) => (typeof size === 'number' ? size : `${name}_${axis}`));
  return { name, dtype, shape: sizes };
}
