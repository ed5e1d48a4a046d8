import { dense } from '../ir/fused.js';
import { is, type Value } from '../ir/value.js';

/** Turns a product or a convolution with fixed weights into a dense layer. */
export function fuseDense(value: Value): Value | undefined {
  const [x, weights] = value.operands;
  if (!weights?.isFixed || x?.isFixed) return undefined;
  if (is(value, 'dot')) return weights.shape.length === 2 ? dense(value) : undefined;
  if (!is(value, 'conv') || value.operation.groups !== 1) return undefined;
  const { strides, dilations } = value.operation;
  return dense(value, { strides, dilations });
}
