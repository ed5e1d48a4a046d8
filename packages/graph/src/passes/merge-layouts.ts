import { reshape, transpose } from '../ir/layout.js';
import { is, type Value } from '../ir/value.js';

/** Joins the reshapes and the transposes that another pass has made neighbours. */
export function mergeLayouts(value: Value): Value | undefined {
  const [source] = value.operands;
  if (is(value, 'reshape') && is(source, 'reshape')) return reshape(source, value.shape);
  if (is(value, 'transpose') && is(source, 'transpose'))
    return transpose(source, value.operation.permutation);
  return undefined;
}
