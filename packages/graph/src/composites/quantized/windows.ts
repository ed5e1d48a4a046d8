// Pooling of codes, and the form in which kernels take any windows over codes.

import * as dims from '../../ir/dim.js';
import { convert } from '../../ir/elementwise.js';
import { callStep } from '../../ir/kernel.js';
import { pad, reshape } from '../../ir/layout.js';
import { scalar } from '../../ir/literal.js';
import { reduce } from '../../ir/reduce.js';
import { operand, type Sliding, sizeOf, type Value } from '../../ir/value.js';
import { window } from '../../ir/window.js';
import { Composite } from '../composite.js';

/** Windows over `[N, ...space, C]`. Each list has an entry for each axis of space. */
export interface CodeWindows extends Sliding {
  readonly sizes: readonly number[];
  /** The padding. */
  readonly before: readonly dims.Dim[];
  readonly after: readonly dims.Dim[];
}

/** What a kernel that keeps the channels apart takes. */
export const MOST_CHANNEL_TAPS = 256;

/** The greatest code of each window. */
export const CODE_MAX_POOL = new Composite<CodeWindows>({
  expand(node, windows) {
    const whole = (list: readonly number[]): number[] => [1, ...list, 1];
    return window(surrounded(operand(node), 0, windows), 'maximum', whole(windows.sizes), {
      strides: whole(windows.strides),
      dilations: whole(windows.dilations),
    });
  },
  call: (node, windows, { kernels: { quantizedMaxPool: kernel } }) =>
    kernel &&
    onImages(node, windows, (x, attributes, result) => callStep(kernel, [x], attributes, result)),
});

const CODE_SUM = new Composite<object>({
  expand: (node) => reduce(convert(operand(node), 'int32'), 'add', [1]),
  call: (node, _, { kernels: { quantizedSum: kernel } }) =>
    kernel && callStep(kernel, node.operands, {}, node),
});

/** The int32 sums of codes along `count` axes from `first` on, which the result lacks. */
export function sumCodes(codes: Value, first: number, count: number): Value {
  const ends = [0, first, first + count, codes.shape.length];
  const three = [0, 1, 2].map((at) => dims.product(codes.shape.slice(ends[at], ends[at + 1])));
  const type = { dtype: 'int32', shape: three.toSpliced(1, 1) } as const;
  return reshape(
    CODE_SUM.make({}, [reshape(codes, three)], type),
    codes.shape.toSpliced(first, count),
  );
}

/** Whether kernels take these windows over `x`. */
export function fitsKernels(x: Value, { sizes, strides, dilations }: CodeWindows): boolean {
  const isSmall = [...sizes, ...strides, ...dilations].every((n) => n >= 1 && n <= 2 ** 16);
  const isEmpty = sizes.length > 0 && x.shape.slice(1).some((size) => dims.equal(size, 0));
  return sizes.length <= 2 && isSmall && !isEmpty;
}

export function surrounded(x: Value, fill: number, { before, after }: CodeWindows): Value {
  return pad(x, scalar(x.dtype, fill), [0, ...before, 0], [0, ...after, 0]);
}

/** Calls a kernel that wants two axes of space. With none, the rows of a matrix become one. */
export function onImages(
  node: Value,
  { sizes, strides, dilations, before }: CodeWindows,
  call: (x: Value, attributes: Record<string, readonly dims.Dim[]>, result: Value) => Value,
): Value {
  const pair = (list: readonly dims.Dim[], fill: number): dims.Dim[] =>
    [fill, fill, ...list].slice(-2);
  const images = (x: Value): Value =>
    reshape(
      x,
      sizes.length === 0
        ? [1, 1, dims.product(x.shape.slice(0, -1)), sizeOf(x, -1)]
        : [sizeOf(x, 0), ...pair(x.shape.slice(1, -1), 1), sizeOf(x, -1)],
    );
  const attributes = {
    sizes: pair(sizes, 1),
    strides: pair(strides, 1),
    dilations: pair(dilations, 1),
    before: pair(before, 0),
  };
  return reshape(call(images(operand(node)), attributes, images(node)), node.shape);
}
