import { make, type Operation, type Type, type Value } from './value.js';

/**
 * Makes a node with several results, and gives them. The node has the type of the first, and nothing but
 * its results reads it.
 */
export function resultsOf(
  operation: Operation<'composite' | 'kernel'> & { readonly results: readonly Type[] },
  operands: readonly Value[],
): Value[] {
  const [first] = operation.results as [Type];
  const node = make(operation, operands, first.dtype, first.shape);
  return operation.results.map(({ dtype, shape }, index) =>
    make({ kind: 'result', index }, [node], dtype, shape),
  );
}
