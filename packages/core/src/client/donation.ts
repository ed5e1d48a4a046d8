import type { RunOptions } from '../api.js';
import { invalidArgument, TensorportError } from '../errors.js';
import { DeviceTensor } from './tensor.js';

/**
 * Throws unless `options.donate` lists tensors among `inputs`, each once.
 * @public
 */
export function checkDonation(options: RunOptions | undefined, inputs: readonly unknown[]): void {
  const donate = options?.donate;
  if (donate === undefined) return;
  if (!Array.isArray(donate)) throw invalidArgument('donate', 'an array of tensors', donate);
  const [given, seen] = [new Set(inputs), new Set<unknown>()];
  for (const [index, tensor] of donate.entries()) {
    if (!DeviceTensor.is(tensor)) throw invalidArgument(`donate[${index}]`, 'a Tensor', tensor);
    if (seen.has(tensor)) {
      throw new TensorportError('INVALID_ARGUMENT', `donate[${index}] is donated twice.`);
    }
    if (!given.has(tensor)) {
      throw new TensorportError('INVALID_ARGUMENT', `donate[${index}] is not one of the inputs.`);
    }
    seen.add(tensor);
  }
}

/**
 * Disposes whatever `options` donates. A run calls it before it returns, whether or not it failed.
 * @public
 */
export function disposeDonation(options: RunOptions | undefined): void {
  if (!Array.isArray(options?.donate)) return;
  // Unlike iteration, this passes over the holes of a sparse array.
  for (const tensor of Object.values(options.donate)) if (DeviceTensor.is(tensor)) tensor.dispose();
}
