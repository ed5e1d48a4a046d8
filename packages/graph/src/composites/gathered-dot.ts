// A product of which each row keeps some columns, as DeBERTa's relative positions do.

import { sameShape } from '../ir/dim.js';
import { callStep } from '../ir/kernel.js';
import { broadcast, reshape, transpose } from '../ir/layout.js';
import { gatherElements } from '../ir/points.js';
import { dot } from '../ir/reduce.js';
import { is, operand, sizeOf, type Value } from '../ir/value.js';
import { Composite } from './composite.js';
import { compact, hasSameMatrices } from './patterns.js';

type Operands = [a: Value, b: Value, positions: Value];

const SWAPPED = [0, 2, 1];

const GATHERED_DOT = new Composite<object>({
  expand(node) {
    const [a, b, positions] = node.operands as Operands;
    return gatherElements(dot(a, b), broadcast(positions, node.shape), node.shape.length - 1);
  },

  call(node, _, { kernels: { gatheredDot: kernel } }) {
    if (!kernel || node.dtype !== 'float32') return undefined;
    const [given, tiled, positions] = node.operands as Operands;
    const b = untiled(tiled) ?? tiled;
    const withBatch = (x: Value): Value['shape'] => [...b.shape.slice(0, -2), ...x.shape.slice(-2)];
    const operands = [reshape(given, withBatch(given)), b, positions];
    const result = { ...node, shape: withBatch(node) };
    return reshape(callStep(kernel, operands, {}, result, 1), node.shape);
  },
});

/**
 * `gatherElements` of `dot(a, b)` along its last axis, for operands of one rank. All the matrices share
 * one matrix of positions, which are in range and not negative.
 */
export function gatheredDot(a: Value, b: Value, positions: Value): Value {
  const shape = a.shape.with(-1, sizeOf(positions, 1));
  return GATHERED_DOT.make({}, [a, b, positions], { dtype: a.dtype, shape });
}

/** A list of matrices that repeats a shorter one, with the repeats as an axis, which takes no copy. */
function untiled(b: Value): Value | undefined {
  const isSwapped = is(b, 'transpose') && b.operation.permutation.join() === SWAPPED.join();
  const list = isSwapped ? operand(b) : b;
  const repeats = is(list, 'reshape') ? operand(list) : undefined;
  if (b.shape.length !== 3 || !is(repeats, 'broadcast')) return undefined;
  const source = operand(repeats);
  const isTiled =
    source.shape.length === 3 &&
    hasSameMatrices(source, list) &&
    sameShape(compact(repeats).shape, repeats.shape.with(0, 1));
  if (!isTiled) return undefined;
  const matrices = isSwapped ? transpose(source, SWAPPED) : source;
  return broadcast(matrices, [sizeOf(repeats, 0), ...matrices.shape]);
}
