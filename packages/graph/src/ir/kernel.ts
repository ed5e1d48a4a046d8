import type { Kernel } from '@tensorport/core';
import type { Dim } from './dim.js';
import { scalar } from './literal.js';
import { resultsOf } from './several.js';
import { type KernelCall, make, type Type, type Value } from './value.js';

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

/** Calls a kernel that only steps have. Nothing is padded or batched there, so operands have no roles. */
export function callStep(
  { target }: Kernel,
  operands: readonly Value[],
  attributes: KernelCall['attributes'],
  { dtype, shape }: Type,
  products = 0,
): Value {
  const operation = { kind: 'kernel', target, attributes, roles: [], products } as const;
  return make(operation, operands, dtype, shape);
}

/** Like `callStep`, for a kernel with several results. */
export function callStepForSeveral(
  { target }: Kernel,
  operands: readonly Value[],
  attributes: KernelCall['attributes'],
  results: readonly Type[],
): Value[] {
  return resultsOf(
    { kind: 'kernel', target, attributes, roles: [], products: 0, results },
    operands,
  );
}

/** True at each position. It is never spelled out as a literal. */
export function everywhere(shape: readonly Dim[]): Value {
  return make({ kind: 'broadcast', axes: [] }, [scalar('bool', 1)], 'bool', shape);
}
