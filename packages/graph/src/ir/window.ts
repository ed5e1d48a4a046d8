// The primitives that slide a window over a tensor. Neither pads: a window lies wholly inside its
// operand, so it never reads past the valid data. Compilers fold a `pad` before it back in.

import { invalid } from '../errors.js';
import * as dims from './dim.js';
import { make, type Reducer, type Sliding, sizeOf, type Value } from './value.js';

/** How far a window of `size` elements reaches, when they are `dilation` apart. */
export function spanOf(size: dims.Dim, dilation: number): dims.Dim {
  return dims.add(dims.multiply(dims.subtract(size, 1), dilation), 1);
}

/** How many places a window has along each axis. */
export function slide(
  shape: readonly dims.Dim[],
  sizes: readonly dims.Dim[],
  { strides, dilations }: Sliding,
): dims.Dim[] {
  return shape.map((length, axis) => {
    const span = spanOf(sizes[axis] as dims.Dim, dilations[axis] as number);
    if (span !== 1 && dims.less(length, span)) {
      throw invalid(
        `a kernel that spans ${dims.present(span)} elements does not fit in the ${dims.present(length)} of an axis and its padding`,
      );
    }
    return dims.add(dims.floorDivide(dims.subtract(length, span), strides[axis] as number), 1);
  });
}

/** Combines the elements of each window. Every axis has a size, a stride and a dilation. */
export function window(
  x: Value,
  reducer: Reducer,
  sizes: readonly number[],
  { strides, dilations }: Sliding,
): Value {
  const operation = { kind: 'window', reducer, sizes, strides, dilations } as const;
  return make(operation, [x], x.dtype, slide(x.shape, sizes, operation));
}

/** Correlates `[N, ...space, C]` with `[...kernel, C / groups, M]`: `[N, ...places, M]`. */
export function conv(
  x: Value,
  weights: Value,
  groups: number,
  { strides, dilations }: Sliding,
): Value {
  const [channels, depth, filters] = [sizeOf(x, -1), sizeOf(weights, -2), sizeOf(weights, -1)];
  if (!dims.equal(channels, dims.multiply(depth, groups))) {
    throw invalid(
      `the input has ${dims.present(channels)} channels, but the weights take ${dims.present(depth) * groups}`,
    );
  }
  if (!dims.equal(filters, dims.multiply(dims.floorDivide(filters, groups), groups))) {
    throw invalid(`${dims.present(filters)} filters do not divide into ${groups} groups`);
  }
  const operation = { kind: 'conv', groups, strides, dilations } as const;
  const places = slide(x.shape.slice(1, -1), weights.shape.slice(0, -2), operation);
  return make(operation, [x, weights], x.dtype, [sizeOf(x, 0), ...places, filters]);
}
