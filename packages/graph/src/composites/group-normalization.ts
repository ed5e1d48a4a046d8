import * as dims from '../ir/dim.js';
import { add, multiply } from '../ir/elementwise.js';
import { callStep } from '../ir/kernel.js';
import { broadcast, reshape } from '../ir/layout.js';
import { standardize } from '../ir/statistics.js';
import { axesFrom, is, operand, sizeOf, type Value } from '../ir/value.js';
import { Composite, settle } from './composite.js';
import { normalization } from './normalization.js';

interface Grouping {
  /** That of the channels: the second or the last. The first is the batch. */
  readonly axis: number;
  /** How many neighbouring channels share their statistics. */
  readonly groupSize: number;
  readonly epsilon: number;
}

const GROUP_NORMALIZATION = new Composite<Grouping>({
  expand(node, { axis, groupSize, epsilon }, support) {
    const [x, scale, bias] = node.operands as [Value, Value, Value];
    const groups = dims.floorDivide(sizeOf(x, axis), groupSize);
    const grouped = groupSize > 1 ? reshape(x, x.shape.toSpliced(axis, 1, groups, groupSize)) : x;
    const axes = axesFrom(1, grouped.shape.length - 1).filter((own) => own !== axis);
    const isAlongRows = axes.join() === `${grouped.shape.length - 1}`;
    const rows = isAlongRows ? normalization(grouped, epsilon, true) : undefined;
    const standard = is(rows, 'composite')
      ? (settle(rows, support) as Value)
      : standardize(grouped, axes, epsilon, true).standard;
    const spread = (vector: Value): Value => broadcast(vector, x.shape, [axis]);
    return add(multiply(reshape(standard, x.shape), spread(scale)), spread(bias));
  },

  call: (node, attributes, { kernels: { groupNormalization: kernel } }) =>
    kernel && node.dtype === 'float32'
      ? callStep(kernel, node.operands, { ...attributes }, node)
      : undefined,

  untransposed(attributes, permutation) {
    const axis = permutation[attributes.axis] as number;
    const isUsual = permutation[0] === 0 && (axis === 1 || axis === permutation.length - 1);
    return isUsual ? { ...attributes, axis } : undefined;
  },
});

/**
 * Standardizes each group of channels in each entry of `[N, C, ...space]`, which is float32 or float64.
 * Then each channel gets its scale and its bias.
 */
export function groupNormalization(
  x: Value,
  [scale, bias]: readonly [Value, Value],
  groupSize: number,
  epsilon: number,
): Value {
  return GROUP_NORMALIZATION.make({ axis: 1, groupSize, epsilon }, [x, scale, bias], x);
}

/** Finds PyTorch's spelling: an instance normalization of a reshape to groups, and the reshape back. */
export function matchGroupNormalization(value: Value): Value | undefined {
  const node = is(value, 'reshape') ? operand(value) : undefined;
  const grouping = GROUP_NORMALIZATION.attributesOf(node);
  if (!node || grouping?.groupSize !== 1 || grouping.axis !== 1) return undefined;
  const [grouped, scale, bias] = node.operands as [Value, Value, Value];
  const x = is(grouped, 'reshape') ? operand(grouped) : undefined;
  if (
    !x ||
    !dims.sameShape(x.shape, value.shape) ||
    !dims.same(x.shape[0] ?? 0, sizeOf(grouped, 0))
  )
    return undefined;
  const [channels, groups] = [sizeOf(x, 1), sizeOf(grouped, 1)];
  if (
    !dims.isNumber(channels) ||
    !dims.isNumber(groups) ||
    !(channels > 0 && channels % groups === 0)
  )
    return undefined;
  const groupSize = channels / groups;
  const spread = (vector: Value): Value =>
    reshape(broadcast(vector, [groups, groupSize], [0]), [channels]);
  return groupNormalization(x, [spread(scale), spread(bias)], groupSize, grouping.epsilon);
}
