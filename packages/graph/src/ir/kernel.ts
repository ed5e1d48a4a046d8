import type { Kernel } from '@tensorport/core';
import type { Dim } from './dim.js';
import { scalar } from './literal.js';
import { resultsOf } from './several.js';
import { type KernelCall, make, type Operation, type Type, type Value } from './value.js';

/** An operand in its role. For `valid`, a shape stands for the marks, which padding clears. */
export type KernelOperand =
  { readonly batched: Value } | { readonly shared: Value } | { readonly valid: readonly Dim[] };

interface Call extends Pick<KernelCall, 'attributes' | 'products'> {
  readonly operands: readonly KernelOperand[];
  readonly result: Type;
}

/** Only the sizes that some `valid` operand has may vary, since a kernel cannot mask any other. */
export function callKernel({ target }: Kernel, { operands, result, ...rest }: Call): Value {
  const roles = operands.map((x) => Object.keys(x)[0] as KernelCall['roles'][number]);
  const values = operands.map((x) => {
    if ('valid' in x) return everywhere(x.valid);
    return 'batched' in x ? x.batched : x.shared;
  });
  return make({ kind: 'kernel', target, roles, ...rest }, values, result.dtype, result.shape);
}

/**
 * A kernel that only steps have, in the place of a composite `node`. Nothing is padded or batched there, so
 * operands have no roles.
 */
export function callStep(
  kernel: Kernel,
  operands: readonly Value[],
  attributes: KernelCall['attributes'],
  node: Type,
  products = 0,
): Value {
  return make({ ...stepFor(kernel, attributes), products }, operands, node.dtype, node.shape);
}

/** Like `callStep`, on the operands of a node with several results. */
export function callStepForSeveral(
  kernel: Kernel,
  attributes: KernelCall['attributes'],
  node: Value,
): Value[] {
  const { results = [] } = (node as Value<'composite'>).operation;
  return resultsOf({ ...stepFor(kernel, attributes), results }, node.operands);
}

function stepFor({ target }: Kernel, attributes: KernelCall['attributes']): Operation<'kernel'> {
  return { kind: 'kernel', target, attributes, roles: [], products: 0 };
}

/** True at each position. It is never spelled out as a literal. */
export function everywhere(shape: readonly Dim[]): Value {
  return make({ kind: 'broadcast', axes: [] }, [scalar('bool', 1)], 'bool', shape);
}
