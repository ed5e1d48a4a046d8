import { definitionOf } from '../composites/composite.js';
import { MEAN, scaledMean } from '../composites/mean.js';
import { type Dim, same } from '../ir/dim.js';
import { broadcast, reshape, transpose } from '../ir/layout.js';
import { reduce } from '../ir/reduce.js';
import {
  ascending,
  axesFrom,
  is,
  make,
  type Operation,
  operand,
  type Reducer,
  sizeOf,
  type Value,
} from '../ir/value.js';

type Permutation = readonly number[];

/**
 * Moves each transpose past the primitives that work in any layout, until it meets another and the
 * two merge. So a network of convolutions changes layout once, not twice for each layer.
 */
export function sinkTransposes(value: Value): Value | undefined {
  if (value.isFixed) return undefined;
  const source = value.operands.find((x) => is(x, 'transpose') && !x.isFixed);
  if (!is(source, 'transpose')) return undefined;
  const { permutation } = source.operation;
  if (is(value, 'transpose')) return transpose(source, value.operation.permutation);
  if (is(value, 'reshape')) return reshapeFirst(source, value.shape);
  if (is(value, 'pad') && padsWindows(value, permutation)) return undefined;
  const reduction = is(value, 'reduce') ? value.operation : MEAN.attributesOf(value);
  if (reduction) return reduceFirst(operand(source), reduction, permutation);
  if (is(value, 'composite'))
    return source === operand(value) ? compositeFirst(value, permutation) : undefined;

  const operation = beneath(value.operation, permutation);
  // A cache can grow in place only in the layout that it comes in, so it is the new rows that move.
  const appends =
    is(value, 'concat') && source === operand(value) && is(operand(source), 'parameter');
  const operands =
    operation && value.operands.map((x) => (appends ? untransposed : undo)(x, permutation));
  if (!operation || !operands?.every((x) => x !== undefined)) return undefined;
  const shape = unpermute(value.shape, permutation);
  return transpose(make(operation, operands, value.dtype, shape), permutation);
}

/** Whether it pads the space of an image that has just put its channels last. A layer can do without it. */
function padsWindows(padded: Value, permutation: Permutation): boolean {
  const toChannelsLast = [0, ...axesFrom(2, permutation.length - 2), 1];
  return (
    permutation.join() === toChannelsLast.join() &&
    [0, -1].every((axis) => same(sizeOf(padded, axis), sizeOf(operand(padded), axis)))
  );
}

/** The same operation on operands that are not yet transposed. */
function beneath(operation: Operation, permutation: Permutation): Operation | undefined {
  switch (operation.kind) {
    case 'elementwise':
    case 'convert':
      return operation;
    case 'concat':
      return { ...operation, axis: permutation[operation.axis] as number };
    case 'pad':
      return { ...operation, before: unpermute(operation.before, permutation) };
    case 'slice': {
      const starts = unpermute(operation.starts, permutation);
      return { ...operation, starts, steps: unpermute(operation.steps, permutation) };
    }
    default:
      return undefined;
  }
}

/** What `x` is the transpose of, if that costs a run nothing or next to nothing. */
function undo(x: Value, permutation: Permutation): Value | undefined {
  if (x.shape.length === 0) return x;
  if (is(x, 'broadcast')) {
    const axes = x.operation.axes.map((axis) => permutation[axis] as number);
    const sorted = ascending(axes);
    const order = sorted.map((axis) => axes.indexOf(axis));
    return broadcast(transpose(operand(x), order), unpermute(x.shape, permutation), sorted);
  }
  const cancels = is(x, 'transpose') && x.operation.permutation.join() === permutation.join();
  return cancels || x.isFixed ? untransposed(x, permutation) : undefined;
}

function untransposed(x: Value, permutation: Permutation): Value {
  const inverse = permutation.map((_, axis) => permutation.indexOf(axis));
  return transpose(x, inverse);
}

function compositeFirst(node: Value<'composite'>, permutation: Permutation): Value | undefined {
  const attributes = definitionOf(node).untransposed?.(node.operation.attributes, permutation);
  if (!attributes) return undefined;
  const operands = node.operands.with(0, operand(operand(node)));
  const shape = unpermute(node.shape, permutation);
  return transpose(
    make({ ...node.operation, attributes }, operands, node.dtype, shape),
    permutation,
  );
}

/** A reshape of one run of axes that are in order beneath the transpose, such as an image's pixels. */
function reshapeFirst(source: Value<'transpose'>, shape: readonly Dim[]): Value | undefined {
  const most = Math.min(source.shape.length, shape.length) - 1;
  const agrees = (axis: number): boolean =>
    same(source.shape.at(axis) as Dim, shape.at(axis) as Dim);
  let [leading, trailing] = [0, 0];
  while (leading < most && agrees(leading)) leading++;
  while (leading + trailing < most && agrees(-1 - trailing)) trailing++;
  const { permutation } = source.operation;
  const run = permutation.slice(leading, permutation.length - trailing);
  const [first] = run;
  if (first === undefined || most < 0 || run.some((axis, at) => axis !== first + at))
    return undefined;
  const sizes = shape.slice(leading, shape.length - trailing);
  const moved = permutation.map((axis) => (axis > first ? axis + sizes.length - run.length : axis));
  const x = operand(source);
  return transpose(
    reshape(x, x.shape.toSpliced(first, run.length, ...sizes)),
    moved.toSpliced(leading, run.length, ...axesFrom(first, sizes.length)),
  );
}

/** With no reducer, it is a mean. */
function reduceFirst(
  x: Value,
  { axes, reducer }: { readonly axes: readonly number[]; readonly reducer?: Reducer },
  permutation: Permutation,
): Value {
  const reduced = permutation.filter((_, axis) => axes.includes(axis));
  const kept = permutation.filter((_, axis) => !axes.includes(axis));
  const order = kept.map((axis) => ascending(kept).indexOf(axis));
  return transpose(reducer ? reduce(x, reducer, reduced) : scaledMean(x, reduced), order);
}

function unpermute<T extends Dim>(entries: readonly T[], permutation: Permutation): T[] {
  return entries.map((_, axis) => entries[permutation.indexOf(axis)] as T);
}
