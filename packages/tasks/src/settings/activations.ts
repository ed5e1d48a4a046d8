import { TensorportError } from '@tensorport/core';
import { quote } from '@tensorport/core/backend';

export type Activation = (x: number) => number;

export const sigmoid: Activation = (x) => 1 / (1 + Math.exp(-x));

const ACTIVATIONS = new Map<string, Activation>([
  ['Identity', (x) => x],
  ['Sigmoid', sigmoid],
  ['Tanh', Math.tanh],
  ['ReLU', (x) => Math.max(x, 0)],
  ['SiLU', (x) => x * sigmoid(x)],
]);

/** By the name of its class in PyTorch, as `owner` gives it. */
export function activationNamed(name: string, owner: string): Activation {
  const known = ACTIVATIONS.get(name.replace(/^torch\..*\./, ''));
  if (known) return known;
  const detail = `${owner} names the activation ${quote(name)}, which is none of ${[...ACTIVATIONS.keys()].join(', ')}.`;
  throw new TensorportError('UNSUPPORTED', detail);
}
